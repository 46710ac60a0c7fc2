// What the agent has been told, what has happened behind its back since, and so whether a ref still
// means what the agent takes it to mean.

import { refresh } from '../tree/model.js';
import { wasOnCurtainOver } from './curtains.js';
import { noteIfForeign, takeForeign } from './foreign.js';
import { noteMotion } from './motion.js';
import { reconcile } from './reconcile.js';
import { recordsAround } from './records.js';
import { hasOtherSubject } from './subject.js';
import { kindOf } from './tokens.js';

/**
 * @typedef {import('../tree/entry.js').ElementEntry} ElementEntry
 * @typedef {import('../tree/entry.js').Identity} Identity
 * @typedef {import('../tree/node.js').Node} Node
 * @typedef {Parameters<typeof refresh>[0]} Reach
 */

const MOST_SPANS = 8;

/** @type {Node | undefined} The latest tree whose identities are in order. */
let settled;
/** @type {Node | undefined} The latest tree of all. */
let sampled;
/** @type {[Node, Node, import('./subject.js').IsIgnorable?][]} The changes that were not the agent's doing, since it was last told. */
let spans = [];
/** Counts the trees that the agent has been told of. */
let replies = 0;
/** The highest id that it can have been told of in those. */
let highestTold = 0;
let toldAt = -Infinity;

/** @param {MutationRecord[]} records */
export const noteCauseOf = (records) => noteIfForeign(records, toldAt);

/** @param {ElementEntry} entry */
const hasActedIn = (entry) => entry.actedAt === replies;

/** @param {ElementEntry | null | undefined} entry */
export function noteActionIn(entry) {
  for (; entry; entry = entry.parent) entry.actedAt = replies;
}

/**
 * Looks at the page between the agent's calls, to learn what moves by itself.
 * @returns {import('./tokens.js').Difference | undefined}
 */
export function sample(reach = /** @type {Reach} */ ('mutations')) {
  const [before, after] = [sampled, (sampled = refresh(reach))];
  return before && before !== after ? noteMotion(before, after) : undefined;
}

/**
 * The page as it is now, with all that has changed taken as none of the agent's doing.
 * @param {Reach} reach
 */
export function catchUp(reach) {
  sample(reach);
  const [before, now] = [settled, /** @type {Node} */ (sampled)];
  sampled = settled = before
    ? reconcile(before, now, { isUnseen: true, reply: replies, hasActedIn: () => false })
    : now;
  takeForeign();
  if (before) addSpan(before, settled);
  return settled;
}

/** @type {(before: Node, after: Node, isIgnorable?: import('./subject.js').IsIgnorable) => void} */
function addSpan(before, after, isIgnorable) {
  if (before === after) return;
  const last = spans.length >= MOST_SPANS ? spans.pop() : undefined;
  spans.push(last ? [last[0], after] : [before, after, isIgnorable]);
}

/**
 * The same, with the changes taken as the effect of the agent's own call.
 * @param {Reach} reach
 */
export function acceptEffects(reach) {
  const [before, now, isOwn] = [settled, refresh(reach), takeForeign()];
  sampled = settled = before
    ? reconcile(before, now, { isUnseen: false, isOwn, reply: replies, hasActedIn })
    : now;
  if (before && isOwn) addSpan(before, settled, isOwn);
  return settled;
}

/**
 * Says so once.
 * @param {Identity} identity
 */
export function wasHealedUnseen(identity) {
  const { healedAt } = identity;
  identity.healedAt = -1;
  return healedAt === replies;
}

/** @param {number} highestId */
export function noteTold(highestId) {
  [spans, highestTold, toldAt] = [[], highestId, performance.now()];
  replies++;
}

/**
 * @param {Node} root
 * @param {Identity} identity
 */
export const pathOf = (root, identity) => root.pathTo((node) => node.identity === identity);

/**
 * A description finds a control that the agent has no ref for. If it knew just one of that name, it
 * means that one.
 * @param {Node} root
 * @param {Node[]} path
 */
function soleNamesake(root, path) {
  const kind = kindOf(path[path.length - 1]);
  const [was, is] = [root, path[0]].map((tree) => tree.all((node) => node.isControl && kindOf(node) === kind));
  return was.length === 1 && is.length === 1 ? pathOf(root, was[0].identity) : undefined;
}

/**
 * Whether the subject of a control has changed unseen.
 * @param {Identity} identity
 * @param {import('./subject.js').IsIgnorable} [isIgnorable]
 */
export function isBroken(identity, isIgnorable, since = 0) {
  return spans.slice(since).some(([before, after, isOwn]) => {
    const path = pathOf(after, identity);
    const was = path && (pathOf(before, identity) ?? soleNamesake(before, path));
    /** @type {import('./subject.js').IsIgnorable} */
    const isNoChange = (token) =>
      isIgnorable?.(token) || isOwn?.(token) || wasOnCurtainOver(identity.entry, token);
    if (was) return hasOtherSubject(was, path, isNoChange);
    // It was hidden when the agent was last told, so nobody has said what it is about now.
    return (
      Boolean(path) &&
      !isOwn &&
      identity.id > 0 &&
      identity.id <= highestTold &&
      recordsAround(path ?? []).length === 0
    );
  });
}

/** Marks this moment, for `isBroken` to look only at what comes after. */
export function now() {
  if (spans.length >= MOST_SPANS - 1) spans.splice(0, 2, [spans[0][0], spans[1][1]]);
  return spans.length;
}
