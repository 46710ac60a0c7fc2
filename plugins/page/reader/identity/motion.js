// What has been seen to change by itself: a clock, a percentage, a log, a carousel.
// To look like one is not enough, since `10:30` and `(1041)` tell records apart as often as they tick.

import { differenceOfNodes } from './tokens.js';

/**
 * @typedef {import('../tree/node.js').Node} Node
 * @typedef {import('./tokens.js').Token} Token
 */

const CLOCK_LIKE = /\d:\d\d|\d ?%|\d ?(m?s|secs?|seconds?|m|mins?|minutes?|[kMG]i?B|fps)\b|\bago\b/i;
/** A bare number that changes more slowly may be the next record's. */
const FAST_MS = 1600;
const MOST_SHAPES = 5000;
export const MOVES_TO_BE_SURE = 3;

/** @type {Map<string, {count: number, at: number, gap: number}>} */
const ticks = new Map();

/** @param {string} text */
export const withoutNumbers = (text) => text.replace(/\d[\d.,]*/g, '0').replace(/(0 \p{L}+)s\b/gu, '$1');

/**
 * The same for a part in every row, and in a node that is drawn anew at each tick.
 * @param {Token} token
 */
const shapeOf = ({ text, node }) => `${node.entry.tag} ${node.entry.dom.getAttribute('class')} ${placeOf(node)} ${withoutNumbers(text)}`;

/** @param {Node} node */
const placeOf = ({ entry }) => `${entry.depth} ${/** @type {HTMLTableCellElement} */ (entry.dom).cellIndex}`;

/**
 * Whether only its numbers differ in one of the texts that came.
 * @param {Token} token
 * @param {Token[]} gained
 */
export function hasSuccessor({ text }, gained) {
  const bare = withoutNumbers(text);
  return /\d/.test(text) && gained.slice(0, 500).some((other) => withoutNumbers(other.text) === bare);
}

/** @param {Token} token */
export const isClockLike = ({ text }) => CLOCK_LIKE.test(text);

/** @param {Token} token */
export function isTicking(token) {
  const seen = ticks.size > 0 && /\d/.test(token.text) ? ticks.get(shapeOf(token)) : undefined;
  return seen !== undefined && seen.count >= 2 && (isClockLike(token) || (seen.gap < FAST_MS && token.kind !== 'title'));
}

/**
 * The nearest node around a text that is still in the page.
 * @param {Token} token
 * @param {Map<Node, Node>} parents
 */
export function survivorOf({ node }, parents) {
  /** @type {Node | undefined} */
  let outer = node;
  while (outer && outer.identity.entry.node?.identity !== outer.identity) outer = parents.get(outer);
  return outer;
}

/**
 * The parent of every node of a tree that a later one does not have.
 * @param {Node} root
 */
export function parentsOfChanged(root, parents = /** @type {Map<Node, Node>} */ (new Map())) {
  for (const child of root.nodes()) {
    if (child.entry.node === child) continue;
    parentsOfChanged(child, parents.set(child, root));
  }
  return parents;
}

/**
 * Notes a change that the page made by itself.
 * @param {Node} before
 * @param {Node} after
 * @returns {import('./tokens.js').Difference}
 */
export function noteMotion(before, after) {
  const change = differenceOfNodes(before, after);
  const [now, parents] = [performance.now(), parentsOfChanged(before)];
  const successors = new Set(change.gained.map(({ text }) => withoutNumbers(text)));
  const [shapes, movers] = [new Set(), new Set()];
  for (const token of change.lost) {
    if (!/\d/.test(token.text) || !successors.has(withoutNumbers(token.text))) movers.add(survivorOf(token, parents)?.identity);
    else shapes.add(shapeOf(token));
  }
  for (const identity of movers) if (identity) identity.moves++;
  if (ticks.size > MOST_SHAPES) ticks.clear();
  for (const shape of shapes) {
    const last = ticks.get(shape);
    ticks.set(shape, { count: (last?.count ?? 0) + 1, at: now, gap: now - (last?.at ?? -Infinity) });
  }
  return change;
}
