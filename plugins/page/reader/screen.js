// What the layout says at a look: what is in view, what covers it, and what has scrolled.

import { elementAt, holds, page, parentOf, unshadowed } from './dom/access.js';
import { noteCurtains } from './identity/curtains.js';
import { entries } from './tree/entry.js';
import { placed } from './tree/model.js';
import { areaOf, centreOf, entriesInView, overlap, viewport } from './tree/view.js';

/**
 * @typedef {import('./tree/entry.js').ElementEntry} ElementEntry
 * @typedef {import('./tree/node.js').Node} Node
 * @typedef {import('./tree/view.js').Box} Box
 */

const MOST_HIT_TESTS = 400;
const MOST_LAYERS = 60;
/** A cover of this share of the window stands over the whole page. */
const MODAL_SHARE = 0.9;

/** @type {WeakMap<Element, string>} Where each pane stood when the agent last knew. */
const resting = new WeakMap();

/** @param {Element} pane */
function positionOf(pane) {
  const { scrollLeft, scrollTop } = unshadowed(pane);
  return `${Math.round(scrollLeft)} ${Math.round(scrollTop)}`;
}

/** @param {ElementEntry | null} entry Bringing a target into view is no effect of the action. */
export function noteScrolledByUs(entry) {
  for (; entry; entry = entry.parent) if (entry.look.clips) resting.set(entry.element, positionOf(entry.element));
  resting.set(page(), positionOf(page()));
}

/** @param {Element} element */
export function extentOf(element) {
  const pane = unshadowed(element);
  const [width, height] = pane === page() ? [innerWidth, innerHeight] : [pane.clientWidth, pane.clientHeight];
  const [left, above] = [Math.abs(pane.scrollLeft), Math.abs(pane.scrollTop)];
  const whole = {
    above,
    below: pane.scrollHeight - height - above,
    left,
    right: pane.scrollWidth - width - left,
    height,
  };
  return Object.fromEntries(
    Object.entries(whole).map(([name, pixels]) => [name, Math.max(0, Math.round(pixels))]),
  );
}

/**
 * What lies over an entry and takes the pointer in its place.
 * @param {ElementEntry} entry
 * @param {Box} box
 */
export function coverOf({ element, role }, box) {
  const hit = areaOf(box) > 4 ? elementAt(centreOf(box)) : null;
  const backdrop = hit instanceof HTMLDialogElement && !holds(hit, element);
  if (!hit || holds(element, hit) || (holds(hit, element) && !backdrop)) return null;
  /** @type {Element | null} */
  let layer = null;
  for (let /** @type {Element | null} */ outer = hit; outer && !holds(outer, element); outer = parentOf(outer)) {
    const entry = entries.get(outer);
    if (entry && placed.has(entry)) layer = outer;
  }
  // A label over its field, or a link that is stretched over its card, hides nothing.
  const isSlight =
    !backdrop &&
    layer &&
    (areaOf(unshadowed(layer).getBoundingClientRect()) < 4 * areaOf(box) ||
      (unshadowed(layer).localName === 'a' && role !== 'link'));
  return isSlight ||
    (layer &&
      !isPainted(hit, layer) &&
      areaOf(unshadowed(layer).getBoundingClientRect()) < MODAL_SHARE * areaOf(viewport()))
    ? null
    : layer;
}

/**
 * @param {Element} hit
 * @param {Element} layer
 */
function isPainted(hit, layer) {
  for (let /** @type {Element | null} */ outer = hit; outer; outer = outer === layer ? null : parentOf(outer)) {
    const { backgroundColor, backgroundImage } = getComputedStyle(outer);
    if (
      backgroundColor !== 'rgba(0, 0, 0, 0)' ||
      backgroundImage !== 'none' ||
      unshadowed(outer).matches('img, iframe, canvas, video')
    )
      return true;
  }
  return false;
}

/**
 * @param {Map<ElementEntry, Box>} inView
 * @returns {Map<ElementEntry, Element>}
 */
function coversIn(inView) {
  const layers = [...inView]
    .filter(([entry, box]) => placed.has(entry) && !entry.unseen && areaOf(box) > 400)
    .toSorted((one, other) => areaOf(other[1]) - areaOf(one[1]))
    .slice(0, MOST_LAYERS);
  const isModal = layers.some(([{ dom }]) => dom.matches(':modal'));
  const covers = new Map();
  let tests = 0;
  for (const [entry, box] of layers.length > 0 ? inView : []) {
    const { node, element } = entry;
    if (!node || entry.unseen || (node.size > 1 && !node.isControl && !entry.hasText)) continue;
    const mayBeCovered =
      isModal ||
      layers.some(
        ([layer, over]) =>
          areaOf(overlap(box, over)) * 2 > areaOf(box) &&
          !holds(layer.element, element) &&
          !holds(element, layer.element),
      );
    const cover = mayBeCovered && tests++ < MOST_HIT_TESTS && coverOf(entry, box);
    if (cover) covers.set(entry, cover);
  }
  return covers;
}

/**
 * What a cover of the whole window hides. `covers` lacks groups and large boxes, yet a pane can be a target.
 * @param {Element} curtain
 * @param {Map<ElementEntry, Box>} inView
 * @param {Map<ElementEntry, Element>} covers
 */
function hiddenBy(curtain, inView, covers) {
  let tests = 0;
  const isHidden = (/** @type {[ElementEntry, Box]} */ [entry, box]) => {
    const { node, element } = entry;
    if (covers.has(entry)) return covers.get(entry) === curtain;
    if (!node?.identity.id || holds(curtain, element) || holds(element, curtain)) return false;
    const hit = areaOf(box) > 0 && tests++ < MOST_HIT_TESTS && elementAt(centreOf(box));
    return hit && holds(curtain, hit);
  };
  return [...inView].filter(isHidden).map(([entry]) => entry);
}

/**
 * @param {Node} root
 * @param {boolean} isTold
 * @param {Element} [scrolled] What the agent has asked to scroll, whether or not it could.
 */
export function screenOf(root, isTold, scrolled) {
  const inView = entriesInView(root.entry, placed);
  const covers = coversIn(inView);
  const idOf = (/** @type {Element} */ element) => entries.get(element)?.nearestNode()?.identity.id ?? 0;
  const spansWindow = (/** @type {Element} */ cover) =>
    unshadowed(cover).matches(':modal') ||
    areaOf(overlap(unshadowed(cover).getBoundingClientRect(), viewport())) > MODAL_SHARE * areaOf(viewport());
  const curtains = [...new Set(covers.values())].filter(spansWindow);
  if (isTold) noteCurtains(curtains, (curtain) => hiddenBy(curtain, inView, covers));
  const panes = [
    page(),
    ...[...inView.keys()].filter(({ look }) => look.scrollsX || look.scrollsY).map(({ element }) => element),
  ];
  const moved = scrolled ?? panes.find((pane) => (resting.get(pane) ?? positionOf(pane)) !== positionOf(pane));
  if (isTold) for (const pane of panes) resting.set(pane, positionOf(pane));
  const ids = (/** @type {Iterable<ElementEntry>} */ some) =>
    [...some].flatMap(({ node }) => node?.identity.id || []);
  return {
    in_view: ids(inView.keys()),
    covered: ids(covers.keys()),
    is_modal: curtains.length > 0,
    page: extentOf(page()),
    scrolled: moved && { pane: moved === page() ? undefined : idOf(moved), ...extentOf(moved) },
  };
}
