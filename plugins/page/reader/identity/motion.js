// What has been seen to change by itself: a clock, a percentage, a log, a carousel.
// To look like one is not enough, since `10:30` and `(1041)` tell records apart as often as they tick.

import { differenceOfNodes } from './tokens.js';

/**
 * @typedef {import('../tree/node.js').Node} Node
 * @typedef {import('./tokens.js').Token} Token
 */

const CLOCK_LIKE = /\d+(:\d\d)+|\d[\d.,]* ?(%|(m?s|secs?|seconds?|m|mins?|minutes?|h|hours?|[kMG]i?B|fps)\b)/gi;
/** A number that rests for longer than this has to show its rhythm anew. */
const [CLOCK_REST_MS, NUMBER_REST_MS] = [70_000, 1600];
const [CLOCK_TICKS, NUMBER_TICKS] = [3, 5];
/** Numbers that change along with words in a block of this size, or with more words than this, are other data. */
const [NEIGHBOURHOOD_NODES, MOST_WORDS_LOST] = [80, 5];
const MOST_SHAPES = 5000;
export const MOVES_TO_BE_SURE = 3;

/** @type {Map<string, {count: number, at: number}>} How often each has ticked in a row. */
const ticks = new Map();

/** @param {string} text */
export const withoutNumbers = (text) => text.replace(/\d[\d.,]*/g, '0').replace(/(0 \p{L}+)s\b/gu, '$1');

/** @param {string} text */
const withoutClocks = (text) => text.replace(CLOCK_LIKE, '\0');

/**
 * The same for a part in every row, and in a node that is drawn anew at each tick.
 * @param {Token} token
 * @param {(text: string) => string} mask
 */
function shapeOf({ text, node: { entry } }, mask) {
  const { cellIndex } = /** @type {HTMLTableCellElement} */ (entry.dom);
  return `${entry.tag} ${entry.dom.getAttribute('class')} ${entry.depth} ${cellIndex} ${mask(text)}`;
}

/**
 * Whether only its numbers differ in one of the texts that came.
 * @param {Token} token
 * @param {Token[]} gained
 */
export function hasSuccessor({ text }, gained, mask = withoutNumbers) {
  const bare = mask(text);
  return /\d/.test(text) && gained.slice(0, 500).some((other) => mask(other.text) === bare);
}

/** @type {(token: Token, gained: Token[]) => boolean} */
export const looksLikeTick = (token, gained) => hasSuccessor(token, gained, withoutClocks);

/** @type {(token: Token, mask: (text: string) => string) => number} */
const ticksOf = (token, mask) =>
  (ticks.size > 0 && /\d/.test(token.text) && ticks.get(shapeOf(token, mask))?.count) || 0;

/**
 * What takes out of a text the numbers that have been seen to tick, if any have.
 * @param {Token} token
 */
export function maskOf(token) {
  if (token.kind !== 'title' && ticksOf(token, withoutNumbers) >= NUMBER_TICKS) return withoutNumbers;
  return ticksOf(token, withoutClocks) >= CLOCK_TICKS ? withoutClocks : undefined;
}

/** @param {Token} token */
export const isTicking = (token) => maskOf(token) !== undefined;

/** @type {(token: Token, gained: Token[]) => boolean} */
export const hasTicked = (token, gained) => isTicking(token) && hasSuccessor(token, gained, maskOf(token));

/**
 * Enough for an agent that has been shown one tick, and has asked again.
 * @param {Token} token
 */
export const hasTickedAgain = (token) => ticksOf(token, withoutClocks) >= 2;

/**
 * Lines of a log stand for nothing that a control is about.
 * @param {Token} token
 */
export const isLogged = ({ kind, node: { entry } }) => kind === 'news' || entry.look.spaces !== 'collapse';

/**
 * From a text's node outwards, as far as the tree has changed.
 * @param {Token} token
 * @param {Map<Node, Node>} parents
 */
export function nodesAround({ node }, parents) {
  const around = [];
  for (let /** @type {Node | undefined} */ outer = node; outer; outer = parents.get(outer)) around.push(outer);
  return around;
}

/** @param {Node} node */
const survives = ({ identity }) => identity.entry.node?.identity === identity;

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
 * A move counts for the smallest block that holds all of it. What is in that block has not moved by itself.
 * @param {Node[][]} places The nodes around each lost text.
 */
function noteMove(places) {
  const block = places[0]?.find((node) => survives(node) && places.every((around) => around.includes(node)));
  if (!block) return;
  block.identity.moves++;
  for (const around of places)
    for (const inner of around.slice(0, around.indexOf(block))) inner.identity.moves = 0;
}

/**
 * The places of the lost texts if their elements all went too, as the rows of a feed do.
 * @param {import('./tokens.js').Difference} change
 * @param {Map<Node, Node>} parents
 */
function rowsLost({ lost }, parents) {
  const places = lost.map((token) => nodesAround(token, parents));
  return places.every(([node]) => !node.entry.live) ? places : [];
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
  const isNumber = (/** @type {Token} */ { text }) => /\d/.test(text) && successors.has(withoutNumbers(text));
  const words = change.lost.filter((token) => !isNumber(token));
  const [logged, worded] = [true, false].map((wanted) =>
    words.filter((token) => isLogged(token) === wanted).map((token) => nodesAround(token, parents)),
  );
  for (const block of new Set(logged.map((around) => around.find(survives)))) if (block) block.identity.moves++;
  noteMove(worded.length > 0 ? worded : rowsLost(change, parents));

  if (ticks.size > MOST_SHAPES) ticks.clear();
  for (const token of ticks.size > 0 ? words : [])
    for (const mask of [withoutClocks, withoutNumbers]) ticks.delete(shapeOf(token, mask));
  const stirred = new Set(worded.flat().filter(({ size }) => size <= NEIGHBOURHOOD_NODES));
  const clocks = new Set(change.gained.map(({ text }) => withoutClocks(text)));
  const isClock = (/** @type {Token} */ { text }) => clocks.has(withoutClocks(text));
  const shapes = new Map(
    change.lost
      .filter(isNumber)
      .map((token) => [shapeOf(token, isClock(token) ? withoutClocks : withoutNumbers), token]),
  );
  for (const [shape, token] of shapes) {
    const last = ticks.get(shape);
    const goesOn = last && now - last.at < (isClock(token) ? CLOCK_REST_MS : NUMBER_REST_MS);
    const isOtherData =
      worded.length > MOST_WORDS_LOST || nodesAround(token, parents).some((node) => stirred.has(node));
    ticks.set(shape, { count: isOtherData ? 0 : goesOn ? last.count + 1 : 1, at: now });
  }
  return change;
}
