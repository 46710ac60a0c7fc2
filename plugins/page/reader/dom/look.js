// What an element's style and box say: whether it is drawn, how its text is laid out, and how it is operated.

import { shadowOf } from './access.js';
import { hiddenBy, isInkless } from './hiding.js';
import { fits, generating } from './sheets.js';
import { ANY_STYLE, BOX, CURSOR, DECORATION, INK, SPACES } from './styling.js';

/** @typedef {import('../tree/entry.js').ElementEntry} ElementEntry */

const STRICTLY = { opacityProperty: true, visibilityProperty: true };
const DRAGGING_CURSOR = /^(grab|grabbing|move|all-scroll|\w+-resize)$/;
const SPACE_PX = 4;
const QUOTED = /"((?:[^"\\]|\\[^])*)"/g;

/** Every field is a plain value, so that two looks can be compared. */
export class Look {
  /** Whether it takes part in the layout. */
  shown = false;
  /** What the quick check of all elements said. */
  plain = false;
  visible = true;
  /** @type {'block' | 'inline' | 'box'} A box stands in a line of text, and has lines of its own. */
  flow = 'block';
  position = 'static';
  /** @type {'' | 'pointer' | 'drag'} */
  cursor = '';
  /** Those of a grid. */
  columns = 0;
  clips = false;
  scrollsX = false;
  scrollsY = false;
  /** @type {import('./hiding.js').Hiding} */
  hiding = '';
  /** Its own text cannot be read, for its size or colour. */
  inkless = false;
  /** @type {'collapse' | 'lines' | 'all'} Which of its white space is kept. */
  spaces = 'collapse';
  /** Whether margins keep its text apart from that beside it. */
  isSetOff = false;
  struck = false;
  before = '';
  after = '';
  /** Whether it has an area, where that matters: for one that has nothing in it. */
  sized = true;
  /** @type {ShadowRoot | null} */
  shadow = null;

  /** @param {Look} other */
  equals(other) {
    for (const name in this) if (this[name] !== Reflect.get(other, name)) return false;
    return true;
  }
}

/**
 * The one question that is cheap enough to put to every element at every look.
 * @param {Element} element
 */
export function isPlainlyVisible(element) {
  return element.checkVisibility(STRICTLY);
}

/**
 * @param {Element} element
 * @param {'::before' | '::after'} which
 */
function generatedText(element, which) {
  const style = getComputedStyle(element, which);
  const { content } = style;
  if (!content.includes('"') || style.display === 'none' || style.visibility !== 'visible') return '';
  // After a slash comes the text that stands for a picture or a glyph.
  const said = content.replace(/url\("(?:[^"\\]|\\.)*"\)/g, '').replace(/^(?:[^"/]|"(?:[^"\\]|\\[^])*")*\//, '');
  const text = [...said.matchAll(QUOTED)]
    .map(([, inner]) =>
      inner.replace(/\\([\da-f]+) ?|\\(.)/gi, (_, code, char) => char ?? String.fromCodePoint(parseInt(code, 16))),
    )
    .join('');
  return text && style.display !== 'inline' ? ` ${text} ` : text;
}

/**
 * @param {ElementEntry} entry
 * @param {string} display
 * @returns {Look['flow']}
 */
function flowOf({ element, tag }, display) {
  if (element instanceof SVGElement && tag !== 'svg')
    return tag === 'tspan' || tag === 'textPath' ? 'inline' : 'block';
  if (display === 'inline' || display === 'contents' || display.startsWith('ruby')) return 'inline';
  return display.startsWith('inline') || display === 'math' ? 'box' : 'block';
}

/**
 * @param {CSSStyleDeclaration} style
 * @param {Look['flow']} flow Padding within a line is that of a highlight, such as code before a comma.
 */
function isSetOff(style, flow) {
  const gaps =
    flow === 'box'
      ? [style.marginLeft, style.marginRight, style.paddingLeft]
      : [style.marginLeft, style.marginRight];
  return gaps.some((gap) => parseFloat(gap) >= SPACE_PX);
}

/**
 * @param {ElementEntry} entry
 * @param {number} styling The parts of its style that are worth asking for.
 */
export function lookOf(entry, styling = ANY_STYLE) {
  const { dom, element, parent } = entry;
  const look = new Look();
  look.shadow = shadowOf(element);
  look.plain = isPlainlyVisible(dom);
  // What a canvas or a closed list holds has no box, and is read all the same.
  if (parent?.holdsUndrawn) return Object.assign(look, { shown: getComputedStyle(element).display !== 'none' });
  const style = getComputedStyle(element);
  const { display } = style;
  look.shown = look.plain || (display === 'contents' ? Boolean(parent?.look.shown) : dom.checkVisibility());
  // The tree has a root even while the page hides itself.
  if (!look.shown) return parent ? look : Object.assign(look, { shown: true, visible: false });

  look.flow = flowOf(entry, display);
  look.visible = look.plain || style.visibility === 'visible';
  const cursor = styling & CURSOR ? style.cursor : 'auto';
  if (cursor !== 'auto') look.cursor = cursor === 'pointer' ? cursor : DRAGGING_CURSOR.test(cursor) ? 'drag' : '';
  if (display.endsWith('grid')) look.columns = style.gridTemplateColumns.match(/px/g)?.length ?? 0;
  if (display !== 'inline' && styling & BOX) {
    look.position = style.position;
    const { overflow } = style;
    look.clips = overflow !== 'visible' && parent !== null;
    if (look.clips && /auto|scroll/.test(overflow)) {
      look.scrollsX = dom.scrollWidth > dom.clientWidth + 2 && /auto|scroll/.test(style.overflowX);
      look.scrollsY = dom.scrollHeight > dom.clientHeight + 2 && /auto|scroll/.test(style.overflowY);
    }
  }
  if (parent) look.hiding = hiddenBy(entry, look, style, styling);
  if (entry.hasText) {
    const whiteSpace = styling & SPACES ? style.whiteSpace : 'normal';
    if (whiteSpace !== 'normal' && whiteSpace !== 'nowrap')
      look.spaces = whiteSpace === 'pre-line' ? 'lines' : 'all';
    look.inkless = Boolean(styling & INK) && isInkless(entry, style);
    if (look.flow !== 'block' && entry.hasAttributes) look.isSetOff = isSetOff(style, look.flow);
  } else if (!dom.firstElementChild && !look.shadow) {
    const { width, height } = dom.getBoundingClientRect();
    look.sized = element instanceof SVGElement ? width + height > 0 : width * height > 0;
  }
  look.struck = Boolean(styling & DECORATION) && style.textDecorationLine.includes('line-through');
  if (fits(generating, entry))
    [look.before, look.after] = [generatedText(element, '::before'), generatedText(element, '::after')];
  return look;
}
