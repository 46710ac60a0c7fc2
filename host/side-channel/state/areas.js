// Reads localStorage and sessionStorage. A long value leaves the page only when it has changed.
'use strict';

const { evaluate } = require('./evaluate');
const { part } = require('./text');

/**
 * @typedef {import('playwright-core').Frame} Frame
 * @typedef {{name: string, value: string}} Item
 * @typedef {{name: string, value?: string, print?: string, length?: number}} ListedItem
 * @typedef {{print: string, entries: ListedItem[]}} Listing
 * @typedef {{known?: string, wanted: string[]}} Question
 * @typedef {object} Area One origin's localStorage, or its sessionStorage in one tab.
 * @property {Item[]} items
 * @property {string} [print] Of the listing that these items match.
 * @property {ListedItem[]} unread The values that are newer in the page.
 */

/** A longer value is compared by its fingerprint. */
const LONG = 512;
/** A longer value is fetched after the others, which may be the login. */
const HUGE = 100_000;
/** For the listing, the long values and the huge ones. */
const ROUNDS = 3;

/**
 * Runs in the page too, where there may be no `crypto.subtle`.
 * @param {string} text
 */
function fingerprint(text) {
  let [one, other] = [0x811c9dc5 | 0, 0];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    one = Math.imul(one ^ code, 0x01000193);
    other = Math.imul(other + code, 0x9e3779b1) ^ (other >>> 15);
  }
  return [text.length, one, other].map((number) => (number >>> 0).toString(36)).join('.');
}

/**
 * Runs in the page. It gives nothing if the storage is as it is known to be.
 * @param {Storage} storage
 * @param {Question} question
 * @param {number} long
 * @returns {Listing | undefined}
 */
function list(storage, { known, wanted }, long) {
  // To compare a value with the last one is much quicker than to take its fingerprint again.
  const key = Symbol.for(storage === localStorage ? 'pwproxy-local' : 'pwproxy-session');
  const [before, now] = [Reflect.get(self, key), new Map()];
  Reflect.defineProperty(self, key, { value: now, configurable: true });
  const names = Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? '');
  const entries = names.sort().map((name) => {
    const value = storage.getItem(name) ?? '';
    if (value.length <= long) return { name, value };
    const last = before?.get(name);
    now.set(name, last?.value === value ? last : { value, print: fingerprint(value) });
    return { name, print: now.get(name).print, length: value.length };
  });
  const print = fingerprint(JSON.stringify(entries));
  if (print === known) return undefined;
  const fetched = new Set(wanted.filter((name) => now.has(name)));
  const filled = (/** @type {ListedItem} */ { name }) => ({ name, value: now.get(name).value });
  return { print, entries: entries.map((entry) => (fetched.has(entry.name) ? filled(entry) : entry)) };
}

/**
 * Runs in the page.
 * @param {{local?: Question, session?: Question, long: number}} asked
 */
function readPage({ local, session, long }) {
  const place = { url: location.href, scroll: { x: Math.round(scrollX), y: Math.round(scrollY) } };
  try {
    const listings = {
      local: local && list(localStorage, local, long),
      session: session && list(sessionStorage, session, long),
    };
    return { ...place, origin: self.origin, listings };
  } catch {
    // Sandboxed frames and data: URLs have no storage.
    return { ...place, origin: undefined, listings: undefined };
  }
}

/** @type {WeakMap<Item, string>} */
const prints = new WeakMap();

/** @param {Item} item */
function printOf(item) {
  if (!prints.has(item)) prints.set(item, fingerprint(item.value));
  return prints.get(item);
}

/**
 * @param {Item[]} [items]
 * @returns {Area}
 */
function areaOf(items = []) {
  return { items: part(items.map((item) => (item.value.length > LONG ? part(item) : item))), unread: [] };
}

/**
 * An unread value keeps its last good one.
 * @param {Area} area
 * @param {Listing} listing
 * @returns {Area}
 */
function updated(area, { print, entries }) {
  const known = new Map(area.items.map((item) => [item.name, item]));
  const unread = entries.filter((entry) => {
    const item = known.get(entry.name);
    return entry.value === undefined && !(item && printOf(item) === entry.print);
  });
  const items = entries.flatMap(({ name, value }) =>
    value === undefined ? (known.get(name) ?? []) : { name, value },
  );
  return { ...areaOf(items), print: unread.length ? undefined : print, unread };
}

/**
 * @param {Area} area
 * @param {number} round
 * @returns {Question}
 */
function questionFor({ print, unread }, round) {
  const wanted = unread.filter(({ length = 0 }) => round === ROUNDS - 1 || length <= HUGE);
  return { known: print, wanted: wanted.map(({ name }) => name) };
}

/**
 * Brings areas up to date with a frame. Each is set as soon as more is known of it.
 * @param {Frame} frame
 * @param {string | undefined} origin
 * @param {Partial<Record<'local' | 'session', {get: () => Area, set: (area: Area) => void}>>} slots
 * @returns {Promise<{url: string, scroll: {x: number, y: number}, complete: boolean}>}
 */
async function readAreas(frame, origin, slots) {
  const kinds = /** @type {const} */ (['local', 'session']);
  for (let round = 0; ; round++) {
    const [local, session] = kinds.map((kind) => slots[kind] && questionFor(slots[kind].get(), round));
    const read = await evaluate(frame, readPage, { local, session, long: LONG }, [fingerprint, list]);
    const { url, scroll, listings } = read;
    if (!listings || read.origin !== origin) return { url, scroll, complete: !listings || !origin };
    let complete = true;
    for (const kind of kinds) {
      const [slot, listing] = [slots[kind], listings[kind]];
      if (!slot || !listing) continue;
      const area = updated(slot.get(), listing);
      slot.set(area);
      complete &&= area.unread.length === 0;
    }
    if (complete || round === ROUNDS - 1) return { url, scroll, complete };
  }
}

module.exports = { areaOf, fingerprint, readAreas };
