// Finds the series of a page: rows, cards, columns, and records that take several rows.

import { CELLS, TABLES, TYPED_INTO } from '../dom/roles.js';
import { maskOf } from './motion.js';
import { kindOf, tokensOf } from './tokens.js';

/**
 * @typedef {import('../tree/node.js').Node} Node
 * @typedef {import('./tokens.js').Token} Token
 * @typedef {{records: Record[], of: Map<Node, Record>}} Series `of` has the record of each member, or the first that may.
 */

/** A larger block is a part of the page, however like its siblings. */
const MAX_RECORD_NODES = 400;
const MAX_RUN = 12;
/** Blocks with no control are a series only from this many. */
const FEWEST_PLAIN = 5;
const FEW_KINDS = 5;
const MOST_PANES = 6;
const ROWS = new Set(['row', 'listitem', 'article', 'treeitem', 'option']);

export class Record {
  /** @type {Token[] | undefined} */
  #tokens;
  /** Whether some of its members may be a neighbour's. */
  isVague = false;

  /**
   * @param {(Node | string)[]} members
   * @param {Node} parent
   */
  constructor(members, parent) {
    this.members = members;
    // Its loose texts need a node. The parent would keep all its siblings in memory.
    this.parent = members.find((member) => typeof member !== 'string') ?? parent;
    this.nodes = members.filter((member) => typeof member !== 'string');
  }

  /** What it says, without the records in it, unless it has nothing else. */
  get tokens() {
    if (this.#tokens) return this.#tokens;
    const skips = (/** @type {Node} */ node, /** @type {Node} */ parent) =>
      !this.nodes.includes(node) && isRecordIn(node, parent);
    const own = tokensOf(this.members, this.parent, { skips });
    const all = own.some(({ kind, text }) => (kind === 'data' || kind === 'title') && /[\p{L}\p{N}]/u.test(text))
      ? own
      : tokensOf(this.members, this.parent);
    return (this.#tokens = all.filter(({ kind }) => kind !== 'news'));
  }

  /** Equal for two that a person would take for the same. */
  key() {
    const { tokens } = this;
    const masks = tokens.map(maskOf);
    const hasMore = tokens.some(({ kind }, index) => !masks[index] && kind !== 'label' && kind !== 'state');
    return tokens.map(({ text }, index) => (hasMore && masks[index]?.(text)) || text).join('\n');
  }
}

/**
 * The kinds of control in a node.
 * @param {Node | string} node
 * @returns {string[]}
 */
export function kindsIn(node) {
  if (typeof node === 'string' || node.size > MAX_RECORD_NODES || !(node.isControl || node.holdsControl))
    return [];
  return (node.kindsWithin ??= [
    ...new Set(
      node.all((inner) => inner.isControl && !(inner.role === 'option' && inner.entry.holdsUndrawn)).map(kindOf),
    ),
  ]);
}

/** @param {Node} node */
const markOf = ({ entry: { dom, hasAttributes } }) =>
  hasAttributes ? (dom.classList[0] ?? (/\d/.test(dom.id) ? '' : dom.id)) : '';

/** @param {Node} node */
const formOf = (node) => `${node.role} ${node.entry.tag} ${markOf(node)}`;

/**
 * The panes of an application can have a control in common, and be nothing like each other.
 * @param {Node} one
 * @param {Node} other
 */
function areAlike(one, other) {
  const [fewer, more] = [kindsIn(one), kindsIn(other)].sort((a, b) => a.length - b.length);
  if (
    ROWS.has(one.role) ||
    more.length <= FEW_KINDS ||
    fewer.filter((kind) => more.includes(kind)).length * 3 >= more.length
  )
    return true;
  return formOf(one) === formOf(other) && Math.max(one.size, other.size) <= 4 * Math.min(one.size, other.size);
}

/** @param {Node} node */
const isOnlyHolder = (node) =>
  node.size > 1 && node.children.every((child) => typeof child !== 'string' && isRecordIn(child, node));

/**
 * The kind of control that most of these have, if two have any.
 * @param {(Node | string)[]} siblings
 */
function mostRepeated(siblings) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  let [best, most] = ['', 1];
  for (const sibling of siblings) {
    for (const kind of kindsIn(sibling)) {
      const count = (counts.get(kind) ?? 0) + 1;
      counts.set(kind, count);
      if (count > most) [best, most] = [kind, count];
    }
  }
  return best;
}

/**
 * Where a control comes again and again, what stands between belongs to one of them. If the ends of the
 * list do not show which, it belongs to both.
 * @param {(Node | string)[]} siblings
 * @param {number[]} anchors
 */
function runsAround(siblings, anchors) {
  const stride = anchors[1] - anchors[0];
  const isRegular =
    stride > 1 &&
    anchors.every((at, index) => at === anchors[0] + index * stride) &&
    siblings.length >= anchors.length * stride;
  const usual = /** @type {Node} */ (siblings[anchors[0]]);
  const isAnchor = new Set(anchors);
  const standsAlone = (/** @type {Node | string} */ other) =>
    !isRegular &&
    typeof other !== 'string' &&
    formOf(other) === formOf(usual) &&
    other.children.length === usual.children.length;
  const belongs = (/** @type {number} */ at) => at in siblings && !isAnchor.has(at) && !standsAlone(siblings[at]);
  const hasGaps = anchors.slice(0, -1).some((at) => belongs(at + 1));
  const [first, last] = [anchors[0], anchors[anchors.length - 1]];
  const room = { before: first, after: siblings.length - 1 - last };
  const reach = (/** @type {number} */ from, /** @type {1 | -1} */ step, /** @type {number} */ most) => {
    let at = from;
    while (hasGaps && Math.abs(at - from) < most && belongs(at + step)) at += step;
    return at;
  };
  const most = isRegular
    ? { before: Math.min(room.before, stride - 1), after: Math.min(room.after, stride - 1) }
    : { before: room.before && MAX_RUN, after: room.after && MAX_RUN };
  const runs = anchors.map((at) => siblings.slice(reach(at, -1, most.before), reach(at, 1, most.after) + 1));
  return [
    ...runs,
    ...siblings.filter((other, at) => !isAnchor.has(at) && standsAlone(other)).map((other) => [other]),
  ];
}

/** @param {Node} table */
export function rowsOf(table) {
  return table
    .nodes()
    .flatMap((child) => (child.role === 'row' ? [child] : child.nodes().filter(({ role }) => role === 'row')));
}

/**
 * A table whose one row repeats a control has a record in each column.
 * @param {Node} table
 */
function columnsOf(table) {
  const rows = table.size > MAX_RECORD_NODES ? [] : rowsOf(table);
  const isOnlyRowWith = (/** @type {string} */ kind) =>
    rows.filter((row) => kindsIn(row).includes(kind)).length === 1;
  const full = rows.find((row) => {
    const kind = mostRepeated(row.children);
    return kind && isOnlyRowWith(kind);
  });
  const even = rows.filter((row) => row.children.length === full?.children.length);
  return even.length > 1 ? even[0].children.map((_, column) => even.map((row) => row.children[column])) : [];
}

/**
 * A list with a pinned column has a part of each row in each of its panes.
 * @param {Node} parent
 */
function rowsAcrossPanes(parent) {
  /** @type {(node: Node) => Node} */
  const innermost = (node) =>
    node.children.length === 1 && typeof node.children[0] !== 'string' ? innermost(node.children[0]) : node;
  const isPlaced = (/** @type {Node | string} */ row) =>
    typeof row !== 'string' && row.entry.look.position === 'absolute';
  const panes =
    parent.children.length > MOST_PANES
      ? []
      : parent
          .nodes()
          .map(innermost)
          .filter(({ children }) => children.length > 1 && children.every(isPlaced));
  if (panes.length < 2 || panes.some(({ children }) => children.length !== panes[0].children.length)) return [];
  for (const pane of panes) pane.series = null;
  return panes[0].children.map((_, row) => panes.map(({ children }) => children[row]));
}

/**
 * The lines of a grid that has one of these anchors in each.
 * @param {Node} parent
 * @param {number[]} anchors
 */
function linesOf({ children, entry }, anchors) {
  const { columns } = entry.look;
  const isRegular =
    columns > 1 &&
    children.length % columns === 0 &&
    anchors.every((at, index) => at === anchors[0] + index * columns);
  return isRegular
    ? anchors.map((at) => at - (at % columns)).map((start) => children.slice(start, start + columns))
    : undefined;
}

/**
 * @param {Node} parent
 * @returns {(Node | string)[][]}
 */
function groupsIn(parent) {
  const { children } = parent;
  const columns = TABLES.has(parent.role) ? columnsOf(parent) : [];
  if (columns.length > 0) {
    // Its rows cut across the records.
    for (const group of parent.nodes()) group.series = null;
    return columns;
  }
  const spanning = rowsAcrossPanes(parent);
  if (spanning.length > 0) return spanning;
  const nodes = parent.nodes().filter(({ size }) => size <= MAX_RECORD_NODES);
  if (nodes.length === 0 || parent.entry.holdsUndrawn || nodes.some(({ role }) => CELLS.has(role))) return [];
  const kind = nodes.length > 1 && parent.holdsControl ? mostRepeated(children) : '';
  const anchors = kind ? children.flatMap((child, at) => (kindsIn(child).includes(kind) ? at : [])) : [];
  const anchored = anchors.map((at) => /** @type {Node} */ (children[at]));
  const forms = new Set(anchored.map(({ role, entry }) => role + entry.tag));
  if (forms.size === 1 && anchored.some((node, at) => at > 0 && areAlike(anchored[at - 1], node)))
    return linesOf(parent, anchors) ?? runsAround(children, anchors);

  /** @type {Map<string, number>} */
  const counts = new Map();
  const blocks = nodes.length > 1 ? nodes.filter((node) => node.role === 'generic' || node.role === 'link') : [];
  for (const node of blocks) counts.set(formOf(node), (counts.get(formOf(node)) ?? 0) + 1);
  const isCard = (/** @type {Node} */ node) =>
    counts.size > 0 &&
    (counts.get(formOf(node)) ?? 0) >= (node.isControl || node.holdsControl ? 3 : FEWEST_PLAIN) &&
    !(node.holdsControl && isOnlyHolder(node)) &&
    !kindsIn(node).some((inner) => TYPED_INTO.has(inner.split(' ')[0]));
  return nodes.filter((node) => ROWS.has(node.role) || isCard(node)).map((node) => [node]);
}

/** @type {WeakMap<Node, Record>} A row that has not changed need not be read again. */
const singles = new WeakMap();

/**
 * @param {Node} parent
 * @returns {Series | null}
 */
export function seriesIn(parent) {
  if (parent.series !== undefined) return parent.series;
  /** @type {Series} */
  const series = { records: [], of: new Map() };
  for (const members of parent.size > 1 ? groupsIn(parent) : []) {
    const [first] = members;
    const only = members.length === 1 && typeof first !== 'string' ? first : undefined;
    // A control that is all of its record says what it does, and not what it is about.
    if (only?.isControl && only.size === 1 && !ROWS.has(only.role) && !/^(generic|link)$/.test(only.role))
      continue;
    const record = (only && singles.get(only)) ?? new Record(members, parent);
    if (only) singles.set(only, record);
    series.records.push(record);
    for (const node of record.nodes) {
      const other = series.of.get(node);
      if (other) other.isVague = record.isVague = true;
      else series.of.set(node, record);
    }
  }
  return (parent.series = series.records.length > 0 ? series : null);
}

/** @type {(node: Node, parent: Node) => boolean} */
export const isRecordIn = (node, parent) => seriesIn(parent)?.of.has(node) ?? false;

/**
 * The records around the last node of a path, the innermost first.
 * @param {Node[]} path
 * @returns {{record: Record, series: Series, holder: Node}[]}
 */
export function recordsAround(path) {
  return path
    .flatMap((holder, depth) => {
      const series = seriesIn(holder);
      // The members of a column are further down than its table's children.
      const record =
        series &&
        path
          .slice(depth + 1, depth + 4)
          .map((node) => series.of.get(node))
          .find(Boolean);
      return record ? { record, series, holder } : [];
    })
    .reverse();
}
