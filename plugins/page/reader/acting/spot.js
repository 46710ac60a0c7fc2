// Where on an element a person would press, or what keeps them from it.

import { elementAt, holds, parentOf, unshadowed } from '../dom/access.js';
import { FIELDS, TICKS } from '../dom/roles.js';
import { entries } from '../tree/entry.js';
import { labelsOf } from '../tree/relations.js';
import { areaOf, centreOf, overlap, viewport } from '../tree/view.js';

/**
 * @typedef {import('../tree/entry.js').ElementEntry} ElementEntry
 * @typedef {{x: number, y: number}} Point
 * @typedef {{element: Element, point: Point}} Spot The element may be one that stands in for the target.
 * @typedef {{cover: Element | null}} Obstacle No cover means that it has no place on the screen.
 */

const SHARES = [0.5, 0.25, 0.75, 0.08, 0.92];
/** A field's decoration lies in a wrapper that is not much larger than the field. */
const WRAPPER_MARGIN_PX = 40;

/** @param {Element} element */
export function cornerOf(element) {
  const { left, top } = element.getBoundingClientRect();
  return { x: left + element.clientLeft, y: top + element.clientTop };
}

/**
 * Places to try, the middle first.
 * @param {Element} element
 * @returns {Generator<Point>}
 */
function* placesOn(element) {
  const own = [...element.getClientRects()];
  const range = own.length === 0 ? document.createRange() : undefined;
  range?.selectNodeContents(element);
  const boxes = [...own, ...(range?.getClientRects() ?? [])]
    .map((box) => overlap(box, viewport()))
    .filter((box) => areaOf(box) > 0);
  for (const box of boxes.slice(0, 3)) yield centreOf(box);
  // The middle of a curve's box is seldom on the curve.
  const matrix = element instanceof SVGGeometryElement ? element.getScreenCTM() : null;
  if (matrix && element instanceof SVGGeometryElement)
    for (const share of SHARES)
      yield element.getPointAtLength(share * element.getTotalLength()).matrixTransform(matrix);
  for (const { left, top, right, bottom } of boxes.slice(0, 1))
    for (const down of SHARES)
      for (const across of SHARES) yield { x: left + across * (right - left), y: top + down * (bottom - top) };
}

/**
 * Whether a press there would go to a control of its own inside the element.
 * @param {Element} element
 * @param {Element} hit
 * @param {Element} target
 */
function hitsAnother(element, hit, target) {
  for (let /** @type {Element | null} */ inner = hit; inner && inner !== element; inner = parentOf(inner)) {
    const node = entries.get(inner)?.node;
    if (node?.isControl && inner !== target && node.role !== 'generic' && node.role !== 'img') return true;
  }
  return false;
}

/**
 * Whether what lies on a field only dresses it up.
 * @param {ElementEntry} entry
 * @param {Element} hit
 */
function isDecoration(entry, hit) {
  const wrapper = [entry.parent, entry.parent?.parent, entry.parent?.parent?.parent].find(
    (outer) => outer && holds(outer.element, hit),
  );
  if (!FIELDS.has(entry.role) || !wrapper || hitsAnother(wrapper.element, hit, entry.element)) return false;
  const isAlone = wrapper.pieces.every(
    (piece) =>
      typeof piece === 'string' || piece.all((node) => FIELDS.has(node.role) && node.entry !== entry).length === 0,
  );
  return (
    isAlone &&
    wrapper.dom.getBoundingClientRect().height <= entry.dom.getBoundingClientRect().height + WRAPPER_MARGIN_PX
  );
}

/**
 * @param {ElementEntry} entry
 * @param {Element} element The entry's own, or its label.
 * @param {Point} [offset]
 * @returns {Spot | Obstacle}
 */
function search(entry, element, offset) {
  const corner = offset && cornerOf(element);
  /** @type {Element | null} */
  let cover = null;
  /** @type {Spot | undefined} */
  let lastResort;
  for (const point of offset && corner
    ? [{ x: corner.x + offset.x, y: corner.y + offset.y }]
    : placesOn(element)) {
    const hit = elementAt(point);
    if (!hit) continue;
    const isOwn = holds(element, hit);
    if (isOwn && (offset || !hitsAnother(element, hit, entry.element))) return { element, point };
    // Its own parts may let the pointer through to it, and a wrapper may be all one control.
    const passesThrough =
      holds(hit, element) &&
      getComputedStyle(element).pointerEvents === 'none' &&
      entries.get(hit)?.node?.isControl;
    if (isOwn) lastResort ??= { element, point };
    else if (passesThrough || (element === entry.element && isDecoration(entry, hit)))
      lastResort ??= { element: hit, point };
    else
      cover ??=
        holds(hit, element) && getComputedStyle(element).pointerEvents !== 'none' && !element.closest('[inert]')
          ? null
          : hit;
  }
  return lastResort ?? { cover };
}

/**
 * @param {ElementEntry} entry
 * @param {Element} element
 * @param {Point} [offset]
 */
function searchInView(entry, element, offset) {
  let found = search(entry, element, offset);
  // A header that stays put can cover what is at the edge of the window.
  for (const block of /** @type {const} */ (['center', 'end', 'start'])) {
    if ('point' in found) break;
    const isHeldUp =
      found.cover &&
      areaOf(overlap(unshadowed(found.cover).getBoundingClientRect(), viewport())) >
        0.9 * innerWidth * innerHeight;
    if (isHeldUp) break;
    element.scrollIntoView({ block, inline: 'nearest', behavior: 'instant' });
    found = search(entry, element, offset);
  }
  return found;
}

/**
 * Scrolls to it if need be. A tick that is hidden under its label is pressed through that.
 * @param {ElementEntry} entry
 * @param {Point} [offset]
 * @returns {Spot | Obstacle}
 */
export function spotOn(entry, offset) {
  const { element, role } = entry;
  const { width, height } = entry.dom.getBoundingClientRect();
  const labels =
    offset || !(TICKS.has(role) || FIELDS.has(role) || entry.tag === 'input')
      ? []
      : labelsOf(element).map((label) => label.element);
  const isTiny = width <= 2 || height <= 2;
  const near = isTiny && labels.length > 0 ? undefined : search(entry, element, offset);
  if (near && 'point' in near) return near;
  const isUnderLabel = labels.some((label) => near?.cover && holds(label, near.cover));
  const own = near && !isUnderLabel ? searchInView(entry, element, offset) : { cover: null };
  if ('point' in own) return own;
  const others = labels.map((label) => searchInView(entry, label));
  const wrapper =
    isTiny && TICKS.has(role) && entry.parent?.node === null && entry.parent.size < 8
      ? [searchInView(entry, entry.parent.element)]
      : [];
  return (
    [...others, ...wrapper].find((it) => 'point' in it) ?? others.find((it) => 'cover' in it && it.cover) ?? own
  );
}
