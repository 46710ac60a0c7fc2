// A selector for an element: for the code that upstream echoes, and for an agent that needs a way round a ref.

import { parentOf } from '../dom/access.js';

/** @param {string} selector */
const isUnique = (selector) => document.querySelectorAll(selector).length === 1;

/**
 * Playwright's CSS goes through shadow roots by itself.
 * @param {Element} element
 * @returns {string}
 */
export function cssOf(element) {
  const id = element.getAttribute('id');
  if (id && !/\d{3}|:/.test(id) && isUnique(`#${CSS.escape(id)}`)) return `#${CSS.escape(id)}`;
  const root = element.parentNode;
  const parent = root instanceof ShadowRoot ? root.host : (element.parentElement ?? parentOf(element));
  if (!parent || element === document.body) return element.localName;
  const alike = [...(root?.children ?? [])].filter((sibling) => sibling.localName === element.localName);
  const place = alike.length > 1 ? `:nth-of-type(${alike.indexOf(element) + 1})` : '';
  return `${cssOf(parent)} > ${CSS.escape(element.localName)}${place}`;
}

/**
 * @param {import('../tree/entry.js').ElementEntry} entry
 * @param {import('../tree/node.js').Node} root
 */
export function selectorOf({ dom, node }, root) {
  const testId = dom.getAttribute('data-testid');
  if (testId && isUnique(`[data-testid="${CSS.escape(testId)}"]`))
    return `internal:testid=[data-testid=${JSON.stringify(testId)}s]`;
  const isNamed =
    node?.name &&
    node.name.length <= 80 &&
    node.namedBy !== 'guess' &&
    node.role !== 'generic' &&
    !node.has('editor');
  if (!isNamed) return cssOf(dom);
  const name = node.name.toLowerCase();
  const alike = root.all((other) => other.role === node.role && other.name.toLowerCase().includes(name));
  if (alike.filter((other) => other.name === node.name).length > 1) return cssOf(dom);
  return `internal:role=${node.role}[name=${JSON.stringify(node.name)}${alike.length > 1 ? 's' : 'i'}]`;
}
