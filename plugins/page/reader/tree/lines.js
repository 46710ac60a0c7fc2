// Writes a tree in the format of Playwright's snapshots, as edits of the tree that was written before.

import { IN_LINE, TIGHT_END, TIGHT_START } from './text.js';

/**
 * @typedef {import('./node.js').Node} Node
 * @typedef {string | [number, number]} Edit New lines, or the first and the count of earlier ones.
 */

const NEEDS_QUOTES =
  // eslint-disable-next-line no-control-regex
  /^[\s\-?:,[\]#&*!|>'"%@~]|[:\s]$|:\s|\s#|[\0-\x1f\x7f-\x9f{}`\u2028\u2029]|^(y|n|yes|no|true|false|on|off|null|[-+]?[\d.][\w.+-]*)$/i;
const KEY_NEEDS_QUOTES = /:\s|\s#|[{}`]/;
const TIGHT = {
  [TIGHT_START]: ' [tight=start]',
  [TIGHT_END]: ' [tight=end]',
  [TIGHT_START | TIGHT_END]: ' [tight=both]',
  0: '',
};

let lastId = 0;

export const highestId = () => lastId;

/** @param {import('./entry.js').Identity} identity */
export function idOf(identity) {
  return (identity.id ||= ++lastId);
}

/** @param {string} text */
const value = (text) => (text === '' || NEEDS_QUOTES.test(text) ? JSON.stringify(text) : text);

/** @param {Node} node */
function boxOf({ entry }) {
  const { x, y, width, height } = entry.dom.getBoundingClientRect();
  return ` [box=${[x, y, width, height].map(Math.round)}]`;
}

/**
 * A node's own line, and those of its properties.
 * @param {Node} node
 * @param {string} indent
 * @param {number} join
 * @param {boolean} withBox
 */
function head(node, indent, join, withBox) {
  const { role, name, states, properties } = node;
  const pointer = states.endsWith(' [cursor=pointer]') ? ' [cursor=pointer]' : '';
  let key =
    (name ? `${role} ${JSON.stringify(name)}` : role) + (pointer ? states.slice(0, -pointer.length) : states);
  if (join & IN_LINE) key += ` [inline]${TIGHT[join & ~IN_LINE]}`;
  // The choices of a closed list cannot be pointed at.
  if (!node.entry.parent?.holdsUndrawn || (role !== 'option' && role !== 'group'))
    key += ` [ref=e${idOf(node.identity)}]${pointer}`;
  if (withBox) key += boxOf(node);
  if (name && KEY_NEEDS_QUOTES.test(name)) key = `'${key.replaceAll("'", "''")}'`;
  const only = node.onlyText();
  let text = `${indent}- ${key}${only !== undefined ? `: ${value(only)}` : node.lines > 1 ? ':' : ''}\n`;
  for (let at = 0; at < properties.length; at += 2)
    text += `${indent}  - /${properties[at]}: ${value(properties[at + 1])}\n`;
  return text;
}

/**
 * Where each child of a node starts, and how it met its neighbours.
 * @param {Node} node
 * @param {number} start
 */
function placesIn(node, start) {
  /** @type {Map<import('./entry.js').Identity, {node: Node, start: number, join: number}>} */
  const places = new Map();
  let line = start + 1 + node.properties.length / 2;
  node.children.forEach((child, index) => {
    if (typeof child !== 'string')
      places.set(child.identity, { node: child, start: line, join: node.joins?.[index] ?? 0 });
    line += typeof child === 'string' ? 1 : child.lines;
  });
  return places;
}

/**
 * @param {Node | undefined} earlier
 * @param {Node} root
 * @returns {Edit[]}
 */
export function editsBetween(earlier, root, withBoxes = false) {
  /** @type {Edit[]} */
  const edits = [];
  let text = '';
  /** @type {(start: number, count: number) => void} */
  const copy = (start, count) => {
    if (text) edits.push(text);
    text = '';
    const last = edits.at(-1);
    if (Array.isArray(last) && last[0] + last[1] === start) last[1] += count;
    else edits.push([start, count]);
  };
  /** @type {(node: Node, indent: string, join: number, was?: {node: Node, start: number, join: number}) => void} */
  const write = (node, indent, join, was) => {
    if (was?.node === node && was.join === join) return copy(was.start, node.lines);
    text += head(node, indent, join, withBoxes);
    if (node.lines === 1) return;
    const [places, inner] = [was && placesIn(was.node, was.start), `${indent}  `];
    node.children.forEach((child, index) => {
      if (typeof child === 'string') text += `${inner}- text: ${value(child)}\n`;
      else write(child, inner, node.joins?.[index] ?? 0, places?.get(child.identity));
    });
  };
  write(root, '', 0, earlier && { node: earlier, start: 0, join: 0 });
  return text ? [...edits, text] : edits;
}
