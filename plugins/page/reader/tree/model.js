// Keeps the tree of one document, and brings it up to date by reading only what may have changed.

import { focusedElement, parentOf } from '../dom/access.js';
import { beginReading } from '../dom/hiding.js';
import { isPlainlyVisible, lookOf } from '../dom/look.js';
import { askForNews } from '../dom/probe.js';
import { farReaching, fits, rescan, takeInSheetsOf } from '../dom/sheets.js';
import { unobservableOf } from '../dom/states.js';
import { compose } from './compose.js';
import { CLEAN, COMPOSE, DEEP, SELF, entries, entryOf } from './entry.js';
import { totalOf } from './lists.js';
import { NATIVE_FIELDS, read } from './read.js';
import { noteRelations, relate } from './relations.js';
import { entriesInView } from './view.js';

/**
 * @typedef {import('./entry.js').ElementEntry} ElementEntry
 * @typedef {import('./node.js').Node} Node
 */

/** A long list is cut once it has this many elements, and anything at all at the second number. */
const [MOST_IN_A_LIST, MOST_ELEMENTS] = [60_000, 150_000];
const LONG_LIST = 1000;
const MOST_LEVELS = 600;

/** @type {ElementEntry | undefined} */
let top;
/** @type {Element | null} */
let focused = null;
/** @type {ElementEntry[]} Those that were children before this refresh, and may be nobody's now. */
let orphans = [];

/** @type {Set<ElementEntry>} */
const fields = new Set();
/** @type {Set<ElementEntry>} Those whose style can change from afar, or that nobody can see at present. */
const watched = new Set();
/** @type {Set<ElementEntry>} */
export const placed = new Set();
/** @type {Set<ElementEntry>} */
export const frames = new Set();
/** @type {Set<ShadowRoot>} */
const shadows = new Set();

export const hooks = {
  /** @type {(root: ShadowRoot) => void} */
  onShadow: () => {},
  /** Hands over the mutations that have not been heard yet. */
  flush: () => {},
};

/** @type {(set: Set<ElementEntry>, entry: ElementEntry, belongs: boolean) => unknown} */
const keep = (set, entry, belongs) => (belongs ? set.add(entry) : set.size > 0 && set.delete(entry));

/** @param {ElementEntry} entry */
function register(entry) {
  const { look, tag, live } = entry;
  const mayGainShadow = tag.includes('-') && !look.shadow;
  const isDoubtful = !look.plain || look.hiding || look.inkless || look.scrollsX || look.scrollsY || mayGainShadow;
  keep(fields, entry, live && look.shown && NATIVE_FIELDS.has(tag));
  keep(watched, entry, live && !entry.parent?.holdsUndrawn && Boolean(isDoubtful || fits(farReaching, entry)));
  keep(placed, entry, live && look.position !== 'static' && look.position !== 'relative');
  keep(frames, entry, live && entry.role === 'iframe');
  if (!live || !look.shadow || shadows.has(look.shadow)) return;
  shadows.add(look.shadow);
  hooks.onShadow(look.shadow);
  takeInSheetsOf(look.shadow);
}

/** @param {ElementEntry} entry */
function release(entry) {
  for (const child of entry.children()) if (child.parent === entry) release(child);
  Object.assign(entry, {
    live: false,
    parent: null,
    parts: [],
    pieces: [],
    node: null,
    dirty: DEEP,
    below: false,
  });
  register(entry);
}

/**
 * @param {ElementEntry} entry
 * @param {boolean} deep
 */
function update(entry, deep) {
  deep ||= entry.dirty === DEEP;
  const earlier = entry.parts;
  if (deep || entry.dirty >= SELF || entry.cut) {
    deep = read(entry, focused) || deep;
    if (entry.depth >= MOST_LEVELS) entry.parts = [];
    entry.live = true;
    register(entry);
  }
  [entry.dirty, entry.below, entry.size, entry.cut] = [CLEAN, false, 1, 0];
  const { parts } = entry;
  for (let index = 0; index < parts.length; index++) {
    const child = parts[index];
    if (typeof child === 'string') continue;
    if (entry.size > (index > LONG_LIST ? MOST_IN_A_LIST : MOST_ELEMENTS)) {
      entry.cut = parts.splice(index).filter((part) => typeof part !== 'string').length;
      break;
    }
    const hasMoved = child.parent !== entry;
    if (hasMoved) child.parent?.mark(SELF);
    child.parent = entry;
    child.depth = entry.depth + 1;
    if (deep || hasMoved || child.dirty || child.below) update(child, deep || hasMoved);
    entry.size += child.size;
  }
  if (
    earlier !== parts &&
    earlier.length > 0 &&
    !earlier.every((part, index) => typeof part === 'string' || part === parts[index])
  ) {
    const kept = new Set(parts);
    for (const part of earlier)
      if (typeof part !== 'string' && part.parent === entry && !kept.has(part))
        orphans.push(Object.assign(part, { parent: null }));
  }
  entry.total = totalOf(entry);
  compose(entry);
  noteRelations(entry);
}

/**
 * Marks what shows a node, which may itself be in no entry.
 * @param {globalThis.Node} node
 * @param {number} level
 */
export function markAround(node, level) {
  /** @type {Element | null} */
  let element = node instanceof Element ? node : parentOf(node);
  const own = element && entries.get(element);
  while (element && !entries.get(element)?.live) element = parentOf(element);
  const entry = element ? entries.get(element) : undefined;
  if (!entry) return void (node === document.documentElement && top?.mark(DEEP));
  if (entry !== own && !entry.look.shown) return;
  // What a host holds is drawn by the slots of its shadow root.
  const movesSlots = entry.look.shadow && !(node instanceof ShadowRoot);
  entry.mark(movesSlots || entry.tag === 'select' ? DEEP : entry === own ? level : SELF);
  if (level === DEEP)
    entry.parent?.mark(entry.dom.hasAttribute('slot') || entry.parent.tag === 'slot' ? DEEP : SELF);
}

/** @param {ElementEntry} entry */
function checkLook(entry) {
  if (entry.live && entry.dirty < DEEP && !entry.look.equals(lookOf(entry))) entry.mark(DEEP);
}

/** @param {ElementEntry} root */
function checkStyles(root) {
  root.walk((entry) => {
    if (entry.look.plain && !isPlainlyVisible(entry.dom)) entry.mark(DEEP);
  });
  watched.forEach(checkLook);
  for (const entry of entriesInView(root, placed).keys()) if (!watched.has(entry)) checkLook(entry);
}

/** @param {ElementEntry} root */
function markUnobserved(root) {
  for (const shadow of shadows) if (!shadow.isConnected) shadows.delete(shadow);
  const keys = rescan([document, ...shadows]);
  if (keys.has('*')) root.mark(DEEP);
  else if (keys.size > 0) root.walk((entry) => void (fits(keys, entry) && entry.mark(DEEP)));
  for (const field of fields) if (field.unobservable !== unobservableOf(field.dom)) field.mark(DEEP);
  const now = focusedElement();
  if (now !== focused) for (const element of [focused, now]) if (element) entries.get(element)?.mark(SELF);
  focused = now;
}

/** @param {ElementEntry} root */
function settle(root) {
  // Names that come from other elements are known only once those are read, and can be a part of more names.
  for (let round = 0; (root.dirty || root.below) && round < 4; round++) {
    update(root, false);
    for (const orphan of orphans) if (!orphan.parent) release(orphan);
    orphans = [];
    relate();
  }
}

/**
 * @param {'mutations' | 'styles' | 'everything'} reach What to look at. Styles can change with no mutation near.
 * @returns {Node}
 */
export function refresh(reach) {
  hooks.flush();
  askForNews();
  beginReading();
  const body = document.body ?? document.documentElement ?? document.createElement('body');
  if (top?.element !== body) {
    if (top) release(top);
    top = entryOf(body);
  }
  if (reach === 'everything') top.mark(DEEP);
  markUnobserved(top);
  const isWhole = top.dirty === DEEP;
  // What is read anyway need not be checked, so the check comes second.
  settle(top);
  if (reach === 'styles' && !isWhole) checkStyles(top);
  settle(top);
  return current();
}

/** Takes in entries that have been given other identities. */
export function recompose(/** @type {Iterable<ElementEntry>} */ changed) {
  for (const entry of changed) if (entry.live) entry.mark(COMPOSE);
  if (top) settle(top);
  return current();
}

/** @returns {Node} */
export function current() {
  if (!top?.node) throw new Error('the document has not been read');
  return top.node;
}
