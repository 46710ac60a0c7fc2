// The changes that the page makes by itself while an action of the agent's is under way. Between the steps
// of a batch nobody is told of them, so they must not pass for that action's effect.

import { causedAt } from '../dom/probe.js';
import { entries } from '../tree/entry.js';

const MOST_NOTED = 5000;

/** @type {Set<Node>} Elements whose own text or attributes changed. */
let rewritten = new Set();
/** @type {Set<Node>} Those that came or went, with all that is in them. */
let moved = new Set();

/**
 * @param {MutationRecord[]} records
 * @param {number} since What has an older cause is none of the agent's doing.
 */
export function noteIfForeign(records, since) {
  if (rewritten.size + moved.size > MOST_NOTED || causedAt() >= since) return;
  for (const { target, addedNodes, removedNodes } of records) {
    const nodes = [...addedNodes, ...removedNodes];
    for (const node of nodes) moved.add(node);
    const element = target instanceof Element ? target : target.parentElement;
    const shown = element && (entries.get(element)?.nearestNode()?.entry.element ?? element);
    if (
      shown &&
      (nodes.length === 0 || nodes.some((node) => !(node instanceof Element && entries.get(node)?.node)))
    )
      rewritten.add(shown);
  }
}

/**
 * Ends the noting.
 * @returns {import('./subject.js').IsIgnorable | undefined} For the texts that none of those changes touched, if there were any.
 */
export function takeForeign() {
  if (rewritten.size + moved.size === 0) return undefined;
  const [own, whole] = [rewritten, moved];
  [rewritten, moved] = [new Set(), new Set()];
  /** @type {(node: Node | null) => boolean} */
  const hasMoved = (node) => node !== null && (whole.has(node) || hasMoved(node.parentNode));
  return ({ node: { entry } }) =>
    own.size + whole.size <= MOST_NOTED && !own.has(entry.element) && !hasMoved(entry.element);
}
