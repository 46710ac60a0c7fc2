// Lists that keep only some of their rows in the document.

import { TABLES } from '../dom/roles.js';

/** @typedef {import('./entry.js').ElementEntry} ElementEntry */

const FEWEST_ROWS = 4;
/** A list is searched for this far below its pane. */
const MOST_LEVELS = 8;

/** @param {ElementEntry} entry */
export const rowsIn = (entry) =>
  entry.children().filter((child) => child.look.shown && child.spoken.trim() !== '');

/**
 * The entry that holds the longest series of like children.
 * @param {ElementEntry} outer
 * @returns {{list: ElementEntry, rows: ElementEntry[]} | undefined}
 */
export function longestList(outer, levels = MOST_LEVELS) {
  const all = rowsIn(outer);
  const usual = all[all.length >> 1];
  const rows = all.filter((row) => row.tag === usual.tag);
  let best = rows.length >= FEWEST_ROWS && outer.role !== 'row' ? { list: outer, rows } : undefined;
  const sizeOf = (/** @type {typeof best} */ found) => found?.rows.reduce((sum, row) => sum + row.size, 0) ?? 0;
  for (const child of levels > 0 ? all : []) {
    // Only a child that is most of the list so far can hold a better one.
    const inner = child.size * 2 > sizeOf(best) ? longestList(child, levels - 1) : undefined;
    if (inner && (inner.rows.length > (best?.rows.length ?? 0) || sizeOf(inner) > sizeOf(best))) best = inner;
  }
  return best;
}

/**
 * How many rows an element has in all, if that is more than it holds: as it states, or else by how much
 * room it keeps for them.
 * @param {ElementEntry} entry
 */
export function totalOf(entry) {
  const { dom, look } = entry;
  if (!look.shown) return '';
  const count = entry.hasAria && TABLES.has(entry.role) ? Number(dom.getAttribute('aria-rowcount')) : 0;
  if (count) return count < 0 ? '?' : count > dom.querySelectorAll('tr, [role=row]').length ? String(count) : '';
  const first =
    entry.parts.length > FEWEST_ROWS ? entry.parts.find((part) => typeof part !== 'string') : undefined;
  const size = first?.hasAria && typeof first !== 'string' ? Number(first.dom.getAttribute('aria-setsize')) : 0;
  if (size) return size < 0 ? '?' : size > entry.children().length ? String(size) : '';

  // A list that scrolls with the page keeps its room by a height or padding of its own.
  const keepsRoom =
    entry.hasAttributes &&
    /\b(height|padding-bottom): *\d{4}/.test(dom.getAttribute('style') ?? '') &&
    !entry.inPaneY;
  if ((!look.scrollsY && !keepsRoom) || entry.inGrid) return '';
  const { list, rows } = longestList(entry) ?? {};
  if (!list || !rows || list.total || list.size * 2 < entry.size) return '';
  const boxes = (rows.length > 200 ? [rows[0], rows[rows.length - 1]] : rows).map((row) =>
    row.dom.getBoundingClientRect(),
  );
  const extent = Math.max(...boxes.map((box) => box.bottom)) - Math.min(...boxes.map((box) => box.top));
  const height = Math.min(dom.clientHeight, innerHeight);
  const isMostlyBlank = extent > height / 2 && dom.scrollHeight > 1.5 * extent + height;
  return isMostlyBlank ? `~${Number(((rows.length * dom.scrollHeight) / extent).toPrecision(2))}` : '';
}
