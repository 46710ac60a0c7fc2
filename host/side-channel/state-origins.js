// The storage of each origin, as last read. An origin is remembered after its tabs have left it.
'use strict';

const { randomUUID } = require('node:crypto');
const databases = require('./state-databases');
const { evaluate } = require('./state-evaluate');

/**
 * @typedef {import('playwright-core').BrowserContext} BrowserContext
 * @typedef {import('playwright-core').Frame} Frame
 * @typedef {import('./state-tabs').Item} Item
 * @typedef {import('./state-databases').Reading} Reading
 * @typedef {{origin: string, localStorage?: Item[], indexedDB?: import('./state-databases').Database[]}} Origin
 * @typedef {{localStorage: Item[], readings: Reading[]}} Contents
 */

/** Each origin costs a navigation to restore, so only the most recently open are kept. */
const MAX_ORIGINS = 30;
const DATABASE_LIMITS = { records: 10_000, bytes: 4 << 20 };

/** A database that took longer than this is read again only by a thorough capture. */
const SLOW_DATABASE_MS = 100;

class Origins {
  /** Tells this browser from the one that replaces it. */
  browser = randomUUID();

  /** @type {Map<string, Contents>} The least recently read come first. */
  #known = new Map();

  /**
   * @param {string} origin
   * @param {Partial<Contents>} news
   */
  update(origin, news) {
    const contents = { localStorage: [], readings: [], ...this.#known.get(origin), ...news };
    this.#known.delete(origin);
    if (contents.localStorage.length || contents.readings.length) this.#known.set(origin, contents);
    for (const oldest of [...this.#known.keys()].slice(0, -MAX_ORIGINS)) this.#known.delete(oldest);
  }

  /** @param {Origin} saved */
  remember({ origin, localStorage = [], indexedDB = [] }) {
    this.update(origin, {
      localStorage,
      readings: indexedDB.map((database) => ({ name: database.name, database })),
    });
  }

  /**
   * @param {Frame} frame
   * @param {string} origin
   * @param {boolean} thorough
   */
  async readDatabases(frame, origin, thorough) {
    const before = this.#known.get(origin)?.readings ?? [];
    const costly = before.filter(
      ({ milliseconds = 0, database }) =>
        milliseconds > SLOW_DATABASE_MS && (database?.stores.some(isLong) ?? true),
    );
    const skipped = thorough ? [] : costly;
    const options = { skip: skipped.map(({ name }) => name), limits: DATABASE_LIMITS };
    const read = await evaluate(frame, databases.readDatabases, options, databases.readingCallees);
    if (read.origin !== origin) return;
    const readings = read.readings.map(
      (reading) => skipped.find(({ name }) => name === reading.name) ?? reading,
    );
    this.update(origin, { readings });
  }

  /** @returns {{origins: Origin[], omitted: string[]}} */
  saved() {
    const sorted = [...this.#known].sort(([one], [other]) => (one < other ? -1 : 1));
    const origins = sorted.map(([origin, { localStorage, readings }]) => {
      const indexedDB = readings.flatMap(({ database }) => database ?? []);
      return { origin, localStorage, ...(indexedDB.length > 0 && { indexedDB }) };
    });
    const omitted = sorted.flatMap(([origin, { readings }]) =>
      readings
        .filter((reading) => reading.omitted)
        .map(({ name, omitted }) => `IndexedDB "${name}" of ${origin} (${omitted})`),
    );
    return { origins, omitted };
  }
}

/**
 * A few records can be slow only because the machine was busy, and they may be the login.
 * @param {import('./state-databases').Store} store
 */
function isLong(store) {
  return store.records.length > 50;
}

/** @type {WeakMap<BrowserContext, Origins>} */
const byContext = new WeakMap();

/** @param {BrowserContext} context */
function originsOf(context) {
  const origins = byContext.get(context) ?? new Origins();
  byContext.set(context, origins);
  return origins;
}

module.exports = { Origins, originsOf };
