// Whether a page is still changing, for an agent that waits until it is quiet.

import { hasSuccessor } from './motion.js';
import { differenceOfNodes } from './tokens.js';

/** @typedef {import('../tree/node.js').Node} Node */

/** @type {Node | undefined} */
let last;

/**
 * Whether it says that it is busy, or has changed since the last time. A clock is no change, and a
 * progress bar is.
 * @param {Node} root
 */
export function isStirred(root) {
  const before = last ?? root;
  last = root;
  const isBusy = (/** @type {Node} */ node) =>
    !node.has('unseen') && (node.has('busy') || (node.role === 'progressbar' && node.children.length === 0));
  if (root.pathTo(isBusy)) return true;
  const { lost, gained } = differenceOfNodes(before, root);
  /** @type {(others: typeof lost) => (token: (typeof lost)[number]) => boolean} */
  const matters = (others) => (token) =>
    token.text.includes('%') || token.node.role === 'progressbar' || !hasSuccessor(token, others);
  return before !== root && (lost.some(matters(gained)) || gained.some(matters(lost)));
}
