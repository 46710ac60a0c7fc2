// The names that an element takes from others: labels, captions, neighbours and column headers.

import { oneLine } from '../dom/access.js';
import { CELLS, FIELDS, TABLES, TICKS } from '../dom/roles.js';
import { labelledBy } from '../dom/states.js';
import { COMPOSE, entries } from './entry.js';
import { asName } from './text.js';

/** @typedef {import('./entry.js').ElementEntry} ElementEntry */

/** @type {Record<string, string | undefined>} */
const CAPTION_TAGS = { fieldset: 'legend', figure: 'figcaption', table: 'caption' };
const LABELLABLE = new Set(['input', 'select', 'textarea', 'button', 'meter', 'progress', 'output']);
const MAX_NEIGHBOUR = 60;
/** How far a label can stand from its field: in wrappers around it, and in siblings beside each. */
const [MOST_WRAPPERS, MOST_SIBLINGS] = [3, 4];

/** @type {Set<ElementEntry>} */
const dependents = new Set();
/** @type {Set<ElementEntry>} */
const labels = new Set();
/** @type {Map<Element, ElementEntry[]>} */
let labelsByControl = new Map();

/** @param {ElementEntry} entry One that has just been composed. */
export function noteRelations(entry) {
  const { tag } = entry;
  if (tag === 'label') labels.add(entry);
  const depends = entry.wantsNeighbour || entry.labelledName || FIELDS.has(entry.role) || CAPTION_TAGS[tag];
  if (depends || (entry.hasAria && entry.dom.hasAttribute('aria-labelledby'))) dependents.add(entry);
}

/** @param {Element} element */
export function labelsOf(element) {
  return labelsByControl.get(element) ?? [];
}

/** @param {Element} element One that may not be drawn. */
function textOf(element) {
  const entry = entries.get(element);
  if (entry?.live && entry.look.shown && entry.look.visible) return asName(entry.label || entry.spoken);
  return oneLine(element.getAttribute('aria-label') ?? element.textContent ?? '');
}

/**
 * The nearest short text on one side, with no control between.
 * @param {ElementEntry} entry
 * @param {1 | -1} step
 * @param {Map<ElementEntry, Map<ElementEntry | string, number>>} places
 */
function textBeside(entry, step, places) {
  let inner = entry;
  for (let level = 0; inner.parent && level < MOST_WRAPPERS; level++, inner = inner.parent) {
    const { parts } = inner.parent;
    const known = places.get(inner.parent) ?? new Map(parts.map((part, index) => [part, index]));
    places.set(inner.parent, known);
    const start = known.get(inner) ?? 0;
    for (let at = start + step; at in parts && Math.abs(at - start) <= MOST_SIBLINGS; at += step) {
      const part = parts[at];
      const holdsControl =
        typeof part !== 'string' &&
        part.pieces.some((it) => typeof it !== 'string' && (it.isControl || it.holdsControl));
      if (holdsControl) return '';
      const text = asName(typeof part === 'string' ? part : part.unseen ? '' : part.spoken).replace(
        /\s*[:*]+$/,
        '',
      );
      if (text) return text.length <= MAX_NEIGHBOUR && /[\p{L}\p{N}]/u.test(text) ? text : '';
    }
    if (inner.parent.role !== 'generic' && inner.parent.role !== 'none' && !CELLS.has(inner.parent.role)) break;
  }
  return '';
}

/**
 * The cell that covers a column of a row.
 * @param {ElementEntry} row
 * @param {ElementEntry | number} wanted A cell, whose column is returned, or a column.
 */
function columnIn(row, wanted) {
  let column = 0;
  for (const cell of row.children().filter((child) => CELLS.has(child.role) && child.look.shown)) {
    const span = /** @type {HTMLTableCellElement} */ (cell.dom).colSpan ?? 1;
    if (cell === wanted || (typeof wanted === 'number' && wanted < column + span)) return { cell, column };
    column += span;
  }
  return undefined;
}

/**
 * @param {ElementEntry} entry
 * @returns {ElementEntry | undefined}
 */
function firstRowOf(entry) {
  for (const part of entry.parts) {
    const row =
      typeof part === 'string' || !part.look.shown ? undefined : part.role === 'row' ? part : firstRowOf(part);
    if (row) return row;
  }
  return undefined;
}

/** @param {ElementEntry} entry */
function headerOf(entry) {
  /** @type {(start: ElementEntry | null, roles: Set<string>) => ElementEntry | null} */
  const around = (start, roles) => (!start || roles.has(start.role) ? start : around(start.parent, roles));
  const cell = around(entry, CELLS);
  const table = cell && around(cell, TABLES);
  const [row, head] = [cell?.parent, table && firstRowOf(table)];
  const column = cell && row && head && head !== row ? columnIn(row, cell)?.column : undefined;
  const header = head && column !== undefined ? columnIn(head, column)?.cell : undefined;
  return header?.role === 'columnheader' ? asName(header.spoken).slice(0, MAX_NEIGHBOUR) : '';
}

/** Brings those names up to date, and marks the entries whose names have changed. */
export function relate() {
  labelsByControl = new Map();
  for (const label of labels) {
    const control = label.live
      ? /** @type {HTMLLabelElement} */ (label.dom).control
      : (labels.delete(label), null);
    const named = control && entries.get(control);
    if (!named) continue;
    labelsByControl.set(control, [...labelsOf(control), label]);
    dependents.add(named);
  }
  const places = new Map();
  for (const entry of dependents) {
    if (!entry.live) dependents.delete(entry);
    if (!entry.live || !entry.look.shown) continue;
    const { element, role, tag } = entry;
    const caption = CAPTION_TAGS[tag] && entry.children().find((child) => child.tag === CAPTION_TAGS[tag]);
    const captions = caption ? [caption] : LABELLABLE.has(tag) || tag.includes('-') ? labelsOf(element) : [];
    // An element that lists itself means its own label or content, and not the name that is being made.
    const ownText = () => entry.label || oneLine(entry.dom.textContent ?? '');
    const labelledName = oneLine(
      labelledBy(entry)
        .map((it) => (it === element ? ownText() : textOf(it)))
        .join(' '),
    );
    const captionName = oneLine(captions.map((it) => textOf(it.element)).join(' '));
    const columnName = FIELDS.has(role) ? headerOf(entry) : '';
    const sides = /** @type {(1 | -1)[]} */ (
      TICKS.has(role) ? [1, -1] : FIELDS.has(role) || role === 'list' ? [-1] : [-1, 1]
    );
    const neighbourName =
      (entry.wantsNeighbour && sides.map((step) => textBeside(entry, step, places)).find(Boolean)) || '';
    const isSame =
      labelledName === entry.labelledName &&
      captionName === entry.captionName &&
      columnName === entry.columnName &&
      neighbourName === entry.neighbourName;
    if (!isSame) Object.assign(entry, { labelledName, captionName, columnName, neighbourName }).mark(COMPOSE);
  }
}
