// All the text that a person can see in a tree, for waiting until some appears or goes.

import { oneLine } from '../dom/access.js';
import { FIELDS } from '../dom/roles.js';
import { TIGHT_END, TIGHT_START } from './text.js';

/** @typedef {import('./node.js').Node} Node */

/** @type {WeakMap<Node, string>} */
const texts = new WeakMap();

/** @param {Node} node */
function textOf(node) {
  const isSeen =
    !node.has('unseen') && !(node.role === 'option' && node.entry.parent?.holdsUndrawn && !node.has('selected'));
  const isFace = node.namedBy === 'content' || (node.role === 'button' && node.entry.tag === 'input');
  let text = isSeen && isFace && node.children.length === 0 ? node.name : '';
  node.children.forEach((child, index) => {
    const join = node.joins?.[index] ?? 0;
    if (typeof child === 'string')
      text += isSeen && (!FIELDS.has(node.role) || node.entry.value === undefined) ? child : '';
    else text += (join & TIGHT_START ? '' : ' ') + textOf(child) + (join & TIGHT_END ? '' : ' ');
  });
  return text;
}

/**
 * On one line, and in lower case.
 * @param {Node} root
 */
export function shownText(root) {
  const text = texts.get(root) ?? oneLine(textOf(root)).toLowerCase();
  texts.set(root, text);
  return text;
}
