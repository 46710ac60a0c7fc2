// Scrolls the page, or a pane of it.

import { elementAt, page, unshadowed } from '../dom/access.js';
import { current, placed } from '../tree/model.js';
import { areaOf, centreOf, entriesInView } from '../tree/view.js';

/**
 * @typedef {import('../tree/entry.js').ElementEntry} ElementEntry
 * @typedef {'down' | 'up' | 'left' | 'right' | 'top' | 'bottom'} Direction
 */

/** A line or two stay in sight. */
const SCREEN_SHARE = 0.9;

/**
 * What scrolls for a target: itself, the largest pane in it, or what it is in. Without a target it is
 * the page, unless that has nowhere to go or a dialog has taken its place.
 * @param {ElementEntry | undefined} target
 * @param {boolean} isSideways
 * @returns {Element}
 */
export function paneFor(target, isSideways) {
  const scrolls = (/** @type {ElementEntry} */ { look }) => (isSideways ? look.scrollsX : look.scrollsY);
  const root = current().entry;
  const dialog = current()
    .all((node) => node.role.endsWith('dialog') && !node.has('unseen'))
    .at(-1)?.entry;
  const pageScrolls = isSideways ? page().scrollWidth > innerWidth + 2 : page().scrollHeight > innerHeight + 2;
  const within = target && target !== root ? target : (dialog ?? (pageScrolls ? undefined : root));
  /** @type {ElementEntry[]} */
  const panes = [];
  within?.walk((entry) => void (scrolls(entry) && panes.push(entry)));
  const inView = panes.length > 1 ? entriesInView(root, placed) : undefined;
  const weightOf = (/** @type {ElementEntry} */ pane) =>
    pane === within ? Infinity : pane.size * areaOf(inView?.get(pane) ?? pane.dom.getBoundingClientRect());
  /** @type {ElementEntry | null | undefined} */
  let pane = panes.toSorted((one, other) => weightOf(other) - weightOf(one))[0] ?? within;
  while (pane && !scrolls(pane)) pane = pane.parent;
  return pane?.element ?? page();
}

/**
 * @param {ElementEntry | undefined} target
 * @param {Direction} direction
 * @param {number} screens
 * @returns {Element} What was scrolled.
 */
export function scroll(target, direction, screens) {
  const isSideways = direction === 'left' || direction === 'right';
  const element = paneFor(target, isSideways);
  const pane = unshadowed(element);
  const size = pane === page() ? [innerWidth, innerHeight] : [pane.clientWidth, pane.clientHeight];
  const far =
    direction === 'top' || direction === 'bottom'
      ? pane.scrollHeight
      : size[isSideways ? 0 : 1] * SCREEN_SHARE * screens;
  const distance = /^(up|left|top)$/.test(direction) ? -far : far;
  const [left, top] = isSideways ? [distance, 0] : [0, distance];
  // An editor, a terminal or a map scrolls by itself, when it hears the wheel.
  const hasOwnWay =
    pane === page() && (target ? target.look.clips || target.size > 1 : pane.scrollHeight <= innerHeight + 2);
  const point = centreOf((target?.dom ?? pane).getBoundingClientRect());
  const wheel = new WheelEvent('wheel', {
    deltaX: left,
    deltaY: top,
    clientX: point.x,
    clientY: point.y,
    bubbles: true,
    cancelable: true,
    composed: true,
  });
  if (!hasOwnWay || (elementAt(point) ?? target?.element ?? pane).dispatchEvent(wheel))
    pane.scrollBy({ left, top, behavior: 'instant' });
  return element;
}
