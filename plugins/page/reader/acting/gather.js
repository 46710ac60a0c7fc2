// Collects the rows of a list that keeps only some in the document, or loads more as it is scrolled.

import { page, unshadowed } from '../dom/access.js';
import { acceptEffects } from '../identity/promise.js';
import { tokensOf } from '../identity/tokens.js';
import { entries } from '../tree/entry.js';
import { longestList } from '../tree/lists.js';
import { current } from '../tree/model.js';
import { Node } from '../tree/node.js';
import { paneFor } from './scroll.js';

/**
 * @typedef {import('../tree/entry.js').ElementEntry} ElementEntry
 * @typedef {{node: Node, top: number, height: number}} Row `top` is within all that the pane scrolls through.
 * @typedef {{pane: Element, within: ElementEntry, list?: ElementEntry, byText: Map<string, Row[]>, rows: Row[], seen: Set<Node>, limit: number}} Gathering
 */

const RETURN_PATIENCE_MS = 2000;

/** @type {Gathering | undefined} The latest. Its rows stay, so that their refs can be used. */
let gathering;

/** @param {Element} pane */
const edgeOf = (pane) => (pane === page() ? 0 : pane.getBoundingClientRect().top) - pane.scrollTop;

/**
 * Starts at the top.
 * @param {ElementEntry | undefined} target
 * @param {number} limit
 */
export function beginGathering(target, limit) {
  const pane = paneFor(target, false);
  const paneEntry = entries.get(pane)?.live ? entries.get(pane) : undefined;
  const within = target && !(paneEntry && target.dom.contains(pane)) ? target : (paneEntry ?? current().entry);
  gathering = { pane: unshadowed(pane), within, byText: new Map(), rows: [], seen: new Set(), limit };
  gathering.pane.scrollTo({ top: 0, behavior: 'instant' });
}

/** Takes the rows that are there, and scrolls on to the next. */
export function gatherMore() {
  if (!gathering) throw new Error('nothing is being gathered');
  acceptEffects('mutations');
  const { pane, within, byText, rows, seen, limit } = gathering;
  if (!gathering.list?.live) gathering.list = longestList(within.live ? within : current().entry, 16)?.list;
  const nodes =
    gathering.list?.children().flatMap(({ pieces }) => pieces.filter((piece) => typeof piece !== 'string')) ?? [];
  const [edge, before] = [edgeOf(pane), rows.length];
  let lowest = 0;
  for (const node of nodes.filter((it) => !seen.has(it) || it === nodes.at(-1))) {
    const box = node.entry.dom.getBoundingClientRect();
    const row = { node, top: box.top - edge, height: box.height };
    const tokens = tokensOf([node], node).filter(({ kind }) => kind !== 'news');
    const text = tokens.map((token) => token.text).join('\n');
    const alike = byText.get(text) ?? [];
    if (text) lowest = Math.max(lowest, row.top);
    seen.add(node);
    if (
      !text ||
      alike.some(
        (other) => other.node.identity === node.identity || Math.abs(other.top - row.top) < row.height / 2,
      )
    )
      continue;
    byText.set(text, [...alike, row]);
    rows.push(row);
  }
  const [from, height] = [pane.scrollTop, pane === page() ? innerHeight : pane.clientHeight];
  const isFull = rows.length >= limit;
  if (!isFull) pane.scrollTo({ top: Math.max(from + 0.9 * height, lowest), behavior: 'instant' });
  return {
    rows: Math.min(rows.length, limit),
    is_full: isFull,
    has_moved: pane.scrollTop !== from,
    has_grown: rows.length > before,
  };
}

/**
 * A tree in which the list holds all that was gathered.
 * @param {Node} root
 * @returns {{root: Node, list: Node} | undefined}
 */
export function withGathered(root) {
  const holder = gathering?.list?.nearestNode();
  const path = holder && root.pathTo((node) => node === holder);
  if (!gathering?.list || !path) return undefined;
  const present = new Set(gathering.list.children().flatMap(({ pieces }) => pieces));
  const rows = gathering.rows.toSorted((one, other) => one.top - other.top).slice(0, gathering.limit);
  // A row that changed while it was passed is there once, as it last was.
  const nodes = [...new Map(rows.map(({ node }) => [node.identity, node])).values()];
  const first = holder.children.findIndex((child) => present.has(child));
  const others = holder.children.filter((child) => !present.has(child));
  /** @type {(node: Node, children: (Node | string)[]) => Node} */
  const having = (node, children) => new Node(node.entry, node.identity, { ...node, children, joins: null });
  const list = having(holder, others.toSpliced(Math.max(first, 0), 0, ...nodes));
  const whole = path.slice(0, -1).reduceRight(
    (inner, outer, depth) =>
      having(
        outer,
        outer.children.map((child) => (child === path[depth + 1] ? inner : child)),
      ),
    list,
  );
  return { root: whole, list };
}

/**
 * @param {number} id
 * @returns {import('./aim.js').Gesture<import('../tree/entry.js').Identity | undefined>}
 */
export function* scrollBackTo(id) {
  const hasId = (/** @type {Node} */ node) => node.identity.id === id;
  const row = gathering?.rows.find(({ node }) => node.pathTo(hasId));
  if (!gathering || !row) return undefined;
  gathering.pane.scrollTo({
    top: row.top - Math.min(gathering.pane.clientHeight, innerHeight) / 2,
    behavior: 'instant',
  });
  for (const began = performance.now(); performance.now() - began < RETURN_PATIENCE_MS;) {
    yield { pause: 40 };
    const found = acceptEffects('mutations').pathTo(hasId);
    if (found) return found[found.length - 1].identity;
  }
  return undefined;
}
