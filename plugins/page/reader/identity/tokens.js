// What a stretch of the tree says, piece by piece, and what differs between two of its states.

import { FIELDS, LIVE, TICKS, WIDGETS } from '../dom/roles.js';

/**
 * @typedef {import('../tree/node.js').Node} Node
 *
 * @typedef {object} Token
 * @property {string} text
 * @property {'data' | 'title' | 'label' | 'value' | 'state' | 'news'} kind A label is a control's name.
 * @property {Node} node
 * @property {boolean} inSeries Whether it is in a record, whose place among the others says nothing.
 *
 * @typedef {object} Rules
 * @property {(node: Node, parent: Node) => boolean} [skips]
 * @property {(node: Node | string, parent: Node) => boolean} [endsAfter]
 * @property {(node: Node) => boolean} [isWhole] Such a node is not looked into.
 * @property {(node: Node, parent: Node) => boolean} [isRecord]
 */

/** These are controls by their role, and still what they say is what they are about. */
const SAY_DATA = new Set(['link', 'option', 'treeitem']);
/** It blinks. */
const CURSOR = /\s?[█-▏]$|(^|\s)[|_]$/;
const WAITING = /^(loading|saving|please wait)\b[^\d]{0,20}$/i;

/**
 * What it is called, with its role.
 * @param {Node} node
 */
export function kindOf(node) {
  const isNamedByText = node.isControl && !FIELDS.has(node.role);
  return `${node.role} ${node.name || (isNamedByText ? (node.onlyText() ?? '') : '')}`;
}

/**
 * @param {Node} node
 * @param {Token['kind']} around
 * @returns {Token['kind']}
 */
function kindOfTexts(node, around) {
  if (around === 'news' || LIVE.has(node.role)) return 'news';
  if (FIELDS.has(node.role) && !TICKS.has(node.role)) return 'value';
  if (WIDGETS.has(node.role)) return SAY_DATA.has(node.role) ? 'data' : 'label';
  return node.role === 'heading' ? 'title' : around;
}

/**
 * @param {(Node | string)[]} members
 * @param {Node} parent
 * @param {Rules} [rules]
 * @returns {(Token | Node)[]} A node stands for all that it says.
 */
export function flatten(members, parent, { skips, endsAfter, isWhole, isRecord } = {}) {
  /** @type {(Token | Node)[]} */
  const items = [];
  let isOver = false;
  /** @type {(text: string, kind: Token['kind'], node: Node, inSeries: boolean) => void} */
  const add = (shown, kind, node, inSeries) => {
    const text = shown.replace(CURSOR, '');
    if (text) items.push({ text, kind: WAITING.test(text) ? 'news' : kind, node, inSeries });
  };
  /** @type {(children: (Node | string)[], outer: Node, around: Token['kind'], inSeries: boolean) => void} */
  const visit = (children, outer, around, inSeries) => {
    for (const node of children) {
      if (isOver) return;
      if (typeof node === 'string') {
        if (!outer.has('unseen')) add(node, around, outer, inSeries);
      } else if (skips?.(node, outer)) {
        // It is another record's business.
      } else if (isWhole?.(node)) {
        if (!inSeries && !isRecord?.(node, outer)) items.push(node);
      } else {
        own(node, kindOfTexts(node, around), inSeries || Boolean(isRecord?.(node, outer)));
      }
      isOver ||= Boolean(endsAfter?.(node, outer));
    }
  };
  /** @type {(node: Node, kind: Token['kind'], inSeries: boolean) => void} */
  const own = (node, kind, inSeries) => {
    const { name, role, entry } = node;
    const isChosen = node.has('checked') || node.has('selected') || node.has('current');
    if (role === 'option' && entry.holdsUndrawn) return void (isChosen && add(name, 'value', node, inSeries));
    if (name && node.namedBy !== 'guess' && !node.has('unseen'))
      add(name, kind === 'value' ? 'label' : kind, node, inSeries);
    if (isChosen || TICKS.has(role)) add(isChosen ? '[on]' : '[off]', 'state', node, inSeries);
    if (node.source) add(node.source, 'data', node, inSeries);
    visit(node.children, node, kind, inSeries);
  };
  visit(members, parent, 'data', false);
  return items;
}

/** @type {(item: Token | Node) => item is Token} */
const isToken = (item) => 'text' in item;

/**
 * @param {(Node | string)[]} members
 * @param {Node} parent
 * @param {Rules} [rules]
 */
export function tokensOf(members, parent, rules) {
  return flatten(members, parent, rules).filter(isToken);
}

/** @type {(some: Token[], others: Token[]) => Token[]} */
function without(some, others) {
  /** @type {Map<string, number>} */
  const left = new Map();
  for (const { text } of others) left.set(text, (left.get(text) ?? 0) + 1);
  return some.filter(
    ({ text }) => /** @type {number} */ (left.set(text, (left.get(text) ?? 0) - 1).get(text)) < 0,
  );
}

/** @typedef {{lost: Token[], gained: Token[], isReordered: boolean}} Difference */

/**
 * @param {(Token | Node)[]} before
 * @param {(Token | Node)[]} after
 * @returns {Difference}
 */
export function difference(before, after) {
  const keyOf = (/** @type {Token | Node} */ item) => (isToken(item) ? item.text : item);
  // Of two that read the same, the one that has stayed in its place is not the one that is lost.
  let [start, end] = [0, 0];
  const most = Math.min(before.length, after.length);
  while (start < most && keyOf(before[start]) === keyOf(after[start])) start++;
  while (start + end < most && keyOf(before[before.length - 1 - end]) === keyOf(after[after.length - 1 - end]))
    end++;
  const [old, now] = [before.slice(start, before.length - end), after.slice(start, after.length - end)];

  const [oldTokens, newTokens] = [old.filter(isToken), now.filter(isToken)];
  const [lost, gained] = [without(oldTokens, newTokens), without(newTokens, oldTokens)];
  const lostTexts = new Set(lost.map(({ text }) => text));
  const ordered = old.filter(
    (item) => !isToken(item) || (!item.inSeries && item.kind !== 'news' && !lostTexts.has(item.text)),
  );
  const keys = now.map(keyOf);
  let at = 0;
  const isReordered = ordered.some((item) => (at = keys.indexOf(keyOf(item), at) + 1) === 0);
  return { lost, gained, isReordered };
}

/**
 * The difference between two states of a node, at a cost that follows the change.
 * @param {Node} before
 * @param {Node} after
 * @param {(side: 'before' | 'after') => Rules} [rulesFor]
 */
export function differenceOfNodes(before, after, rulesFor = () => ({})) {
  /** @type {Set<Node>} */
  const shared = new Set();
  const isOld = (/** @type {Node} */ node) => node.stamp <= before.stamp && Boolean(shared.add(node));
  const now = flatten([after], after, { ...rulesFor('after'), isWhole: isOld });
  return difference(
    flatten([before], before, { ...rulesFor('before'), isWhole: (node) => shared.has(node) }),
    now,
  );
}
