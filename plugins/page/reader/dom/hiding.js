// The ways in which a page keeps text in the layout where no person can see it.

import { page } from './access.js';
import { DISTANCE, FADING } from './styling.js';

/**
 * @typedef {import('../tree/entry.js').ElementEntry} ElementEntry
 * @typedef {import('./look.js').Look} Look
 * @typedef {'' | 'all' | 'in-flow'} Hiding `in-flow` spares what is placed outside the element's box.
 */

const FAINTEST_OPACITY = 0.04;
const SMALLEST_FONT_PX = 4;
/** Two colours whose channels differ by less than this in all look the same. */
const LEAST_COLOUR_DISTANCE = 16;
const FAR_PX = 2000;
/** Controls that show only under the pointer have no more text than this. */
const MOST_REVEALED_TEXT = 60;
/** Fields that something else often stands in for. A text field that is put away is a trap for robots. */
const STAND_INS = 'input:is([type=checkbox], [type=radio], [type=file], [type=range], :focus), select, textarea';
const CONTROLS = 'a[href], button, input, select, textarea, [role=button], [role=link]';

/**
 * @param {ElementEntry} entry
 * @param {Look} look
 * @param {CSSStyleDeclaration} style
 * @param {number} styling
 * @returns {Hiding}
 */
export function hiddenBy(entry, look, style, styling) {
  const { dom, tag } = entry;
  // A field is often hidden so that something prettier can stand in for it, and is still the way in.
  if (tag === 'input' || tag === 'select' || tag === 'textarea') return '';
  const isPlaced = look.position === 'absolute' || look.position === 'fixed';
  if (
    (styling & FADING || !look.plain) &&
    Number(style.opacity) < FAINTEST_OPACITY &&
    !isAboutToShow(entry, look, style)
  )
    return 'all';
  if (isPlaced && (/^rect\(([01]px,? ?){4}\)$/.test(style.clip) || /^inset\((50|100)%\)$/.test(style.clipPath)))
    return hasOnlyFields(dom) ? '' : 'all';
  if (look.clips && (dom.clientWidth <= 1 || dom.clientHeight <= 1) && dom instanceof HTMLElement)
    return look.position === 'static' ? 'in-flow' : isPlaced && hasOnlyFields(dom) ? '' : 'all';
  if (!isPlaced && !(styling & DISTANCE)) return '';
  const mayBeAway =
    isPlaced || (entry.hasAttributes && look.flow !== 'inline' && style.transform !== 'none') || entry.hasText;
  return mayBeAway && isOutOfReach(entry, look, style) && !hasOnlyFields(dom) ? 'all' : '';
}

/** @param {Element} element */
function hasOnlyFields(element) {
  return !element.textContent?.trim() && element.querySelector(STAND_INS) !== null;
}

/**
 * Whether something transparent shows as soon as a person gets to it: it is fading in, waits to be
 * scrolled to, or is a few controls that wait for the pointer.
 * @type {(entry: ElementEntry, look: Look, style: CSSStyleDeclaration) => boolean}
 */
function isAboutToShow({ dom }, look, style) {
  const fadesIn = (/** @type {Animation} */ { playState, effect }) =>
    playState === 'running' &&
    Number(/** @type {KeyframeEffect} */ (effect).getKeyframes().at(-1)?.opacity ?? 1) > 0;
  if (dom.getAnimations().some(fadesIn)) return true;
  if (look.position === 'fixed') return false;
  const isAnimated = style.transform !== 'none' || parseFloat(style.transitionDuration) > 0;
  if (isAnimated && look.position !== 'absolute' && dom.getBoundingClientRect().top > innerHeight) return true;
  const length = (/** @type {Element} */ element) => element.textContent?.replace(/\s+/g, '').length ?? 0;
  if (length(dom) > MOST_REVEALED_TEXT) return false;
  const controls = dom.matches(CONTROLS) ? [dom] : [...dom.querySelectorAll(CONTROLS)];
  return length(dom) <= controls.reduce((sum, control) => sum + length(control), 0);
}

/**
 * Whether it lies where no scrolling would bring it into the window.
 * @type {(entry: ElementEntry, look: Look, style: CSSStyleDeclaration) => boolean}
 */
function isOutOfReach({ dom, parent }, look, style) {
  const { left, right, top, bottom } = dom.getBoundingClientRect();
  if (right === left || bottom === top)
    return look.flow !== 'inline' && /^matrix\(0, 0, 0,|^matrix\(1, 0, 0, 0,/.test(style.transform);
  if (left >= 0 && left < view.width && top >= 0 && look.position !== 'fixed') return false;
  const isBeside = right <= 0 || left >= view.width;
  if (look.position === 'fixed') return isBeside || bottom <= 0 || top >= view.height;
  if (!parent?.inPaneY && bottom + scrollY < -FAR_PX / 4) return true;
  if (!isBeside || parent?.inPaneX) return false;
  const scrollsSideways = page().scrollWidth > page().clientWidth + 2;
  const isBeforeStart = style.direction === 'rtl' ? left + scrollX >= view.width : right + scrollX <= 0;
  return isBeforeStart || (!scrollsSideways && look.position === 'absolute');
}

/** The window's size, which is slow to ask for. `beginReading` keeps it. */
const view = { width: 0, height: 0 };
/** @type {Map<string, number[]>} */
const colours = new Map();
/** @type {Map<ElementEntry, number[] | null>} */
let backdrops = new Map();
/** @type {DOMRect[] | undefined} */
let pictures;

/** Forgets what holds only while the page stands still. */
export function beginReading() {
  Object.assign(view, { width: innerWidth, height: innerHeight });
  [backdrops, pictures] = [new Map(), undefined];
  colours.clear();
}

/**
 * Red, green, blue and alpha. A colour in another space has none.
 * @param {string} colour
 */
function channelsOf(colour) {
  const channels =
    colours.get(colour) ?? (colour.startsWith('rgb') ? [...(colour.match(/[\d.]+/g) ?? []), 1].map(Number) : []);
  colours.set(colour, channels);
  return channels;
}

/**
 * The plain colour behind an entry's text, if that can be told from it and its ancestors.
 * @param {ElementEntry | null} entry
 * @param {CSSStyleDeclaration} [known]
 * @returns {number[] | null}
 */
function backdropOf(entry, known) {
  const found = entry && backdrops.get(entry);
  if (found !== undefined && entry) return found;
  const style = known ?? getComputedStyle(entry?.element ?? document.documentElement);
  const own = channelsOf(style.backgroundColor);
  const behind = () =>
    entry
      ? backdropOf(entry.parent)
      : style.colorScheme.includes('dark') || window !== top
        ? null
        : [255, 255, 255, 1];
  const backdrop = own[3] === 0 ? behind() : own[3] === 1 ? own : null;
  if (entry) backdrops.set(entry, backdrop);
  return backdrop;
}

/**
 * Whether something other than a plain colour may lie behind its text.
 * @param {ElementEntry} entry
 */
function mayLieOnPicture(entry) {
  for (let /** @type {ElementEntry | null} */ outer = entry; outer; outer = outer.parent) {
    const { element } = outer;
    const style = getComputedStyle(element);
    const isPainted = (/** @type {string} */ part) => getComputedStyle(element, part).content !== 'none';
    if (
      style.backgroundImage !== 'none' ||
      style.textShadow !== 'none' ||
      isPainted('::before') ||
      isPainted('::after')
    )
      return true;
    if (channelsOf(style.backgroundColor)[3] === 1) break;
    if (style.position === 'absolute' || style.position === 'fixed' || style.position === 'sticky') return true;
  }
  const isBackdrop = (/** @type {Element} */ element) =>
    element.matches('img, video, canvas, svg') || /absolute|fixed/.test(getComputedStyle(element).position);
  pictures ??= [...document.querySelectorAll('body *:empty, video, svg')]
    .filter(isBackdrop)
    .map((it) => it.getBoundingClientRect());
  const { left, right, top, bottom } = entry.dom.getBoundingClientRect();
  return pictures.some((box) => box.left < right && box.right > left && box.top < bottom && box.bottom > top);
}

/**
 * Whether a few words were put out of sight so that an icon can stand in their place.
 * @type {(entry: ElementEntry, style: CSSStyleDeclaration) => boolean}
 */
function labelsPicture({ dom, element }, style) {
  const isDrawn = () =>
    style.backgroundImage !== 'none' ||
    dom.firstElementChild !== null ||
    getComputedStyle(element, '::before').content !== 'none';
  return (dom.textContent ?? '').trim().length <= MOST_REVEALED_TEXT && isDrawn();
}

/** @type {(entry: ElementEntry, style: CSSStyleDeclaration) => boolean} */
export function isInkless(entry, style) {
  // The size and colour of a drawing's text are not its style's.
  if (entry.element instanceof SVGElement) return false;
  if (parseFloat(style.fontSize) < SMALLEST_FONT_PX || parseFloat(style.textIndent) < -FAR_PX / 4)
    return !labelsPicture(entry, style);
  const ink = channelsOf(style.color);
  // Transparent text lies over a canvas that shows the same, or lets its own background through.
  if (ink[3] < FAINTEST_OPACITY) return !mayLieOnPicture(entry);
  const paper = backdropOf(entry, style);
  if (!paper || ink.length === 0) return false;
  const distance = Math.abs(ink[0] - paper[0]) + Math.abs(ink[1] - paper[1]) + Math.abs(ink[2] - paper[2]);
  return distance < LEAST_COLOUR_DISTANCE && !mayLieOnPicture(entry);
}
