// The storage of each origin, as last read. An origin is remembered after its tabs have left it.
'use strict';

const { randomUUID } = require('node:crypto');
const { areaOf } = require('./areas');
const databases = require('./databases');
const { evaluate } = require('./evaluate');
const { some } = require('./limit');
const { part } = require('./text');

/**
 * @typedef {import('playwright-core').BrowserContext} BrowserContext
 * @typedef {import('playwright-core').Frame} Frame
 * @typedef {import('./areas').Item} Item
 * @typedef {import('./databases').Reading} Reading
 * @typedef {{origin: string, localStorage?: Item[], indexedDB?: import('./databases').Database[]}} Origin
 * @typedef {{local: import('./areas').Area, readings: Reading[]}} Contents
 */

/** Each origin costs a navigation to restore, so only the most recently open are kept. */
const MAX_ORIGINS = 30;
const DATABASE_LIMITS = { records: 10_000, bytes: 4 << 20 };

/** A database that is larger or took longer than this is read again only by a thorough capture. */
const COSTLY_DATABASE = { bytes: 1 << 20, milliseconds: 100 };

/** @type {Record<string, (sites: string) => string>} The ways in which an origin's storage can be missed. */
const GAPS = {
  dropped: (sites) => `the storage of ${sites} (only the last ${MAX_ORIGINS} sites are kept)`,
  unread: (sites) => `the latest changes to the storage of ${sites} (it could not be read in time)`,
  databases: (sites) => `the latest changes to IndexedDB of ${sites} (it could not be read in time)`,
  left: (sites) => `anything stored by ${sites} just before its tab left it`,
};

class Origins {
  /** Tells this browser from the one that replaces it. */
  browser = randomUUID();

  /** @type {Map<string, Contents>} The least recently read come first. */
  #known = new Map();

  /** The origins that each kind of gap applies to. */
  #gaps = new Map(Object.keys(GAPS).map((kind) => [kind, /** @type {Set<string>} */ (new Set())]));

  /**
   * @param {string} origin
   * @returns {Contents}
   */
  get(origin) {
    return this.#known.get(origin) ?? { local: areaOf(), readings: [] };
  }

  /**
   * @param {string} origin
   * @param {Partial<Contents>} [news]
   */
  update(origin, news) {
    const contents = { ...this.get(origin), ...news };
    const { local, readings } = contents;
    this.#known.delete(origin);
    if (local.items.length || local.unread.length || readings.length) this.#known.set(origin, contents);
    for (const oldest of [...this.#known.keys()].slice(0, -MAX_ORIGINS)) {
      this.#known.delete(oldest);
      this.miss(oldest, 'dropped');
    }
  }

  /**
   * @param {string} origin
   * @param {'dropped' | 'unread' | 'databases' | 'left'} how
   */
  miss(origin, how) {
    this.#gaps.get(how)?.add(origin);
  }

  /**
   * Call this as an origin is read afresh.
   * @param {string} origin
   */
  closeGaps(origin) {
    for (const origins of this.#gaps.values()) origins.delete(origin);
  }

  /** @param {Origin} saved */
  remember({ origin, localStorage = [], indexedDB = [] }) {
    this.update(origin, {
      local: areaOf(localStorage),
      readings: indexedDB.map((database) => ({ name: database.name, database: part(database) })),
    });
  }

  /**
   * @param {Frame} frame
   * @param {string} origin
   * @param {boolean} thorough
   * @returns {Promise<boolean>} Whether the frame was still at that origin.
   */
  async readDatabases(frame, origin, thorough) {
    const before = this.get(origin).readings;
    const known = before.map((last) => ({
      name: last.name,
      print: last.print,
      skip: !thorough && isCostly(last),
    }));
    const options = { known, limits: DATABASE_LIMITS };
    const read = await evaluate(frame, databases.readDatabases, options, databases.readingCallees);
    if (!read) return true;
    if (read.origin !== origin) return false;
    const readings = read.readings.map((reading) => {
      const last = before.find(({ name }) => name === reading.name);
      if (reading.stale) return { ...last, ...reading };
      const isSame = reading.print !== undefined && reading.print === last?.print;
      return { ...reading, database: isSame ? last.database : reading.database && part(reading.database) };
    });
    this.update(origin, { readings });
    return true;
  }

  /**
   * @param {(origin: string) => boolean} isWanted
   * @returns {{origins: Origin[], omitted: string[]}}
   */
  saved(isWanted) {
    const sorted = [...this.#known]
      .filter(([origin]) => isWanted(origin))
      .sort(([one], [other]) => (one < other ? -1 : 1));
    const origins = sorted.map(([origin, { local, readings }]) => {
      const indexedDB = readings.flatMap(({ database }) => database ?? []);
      return { origin, localStorage: local.items, ...(indexedDB.length > 0 && { indexedDB }) };
    });
    const ofDatabases = sorted.flatMap(([origin, { readings }]) =>
      readings.flatMap(({ name, database, omitted, stale }) => {
        const which = `IndexedDB "${name}" of ${origin}`;
        if (!database) return `${which} (${omitted ?? stale})`;
        const lines = [
          omitted && `${which} (${omitted})`,
          stale && `any late changes to ${which} (${stale})`,
        ];
        return lines.flatMap((line) => line || []);
      }),
    );
    const gaps = [...this.#gaps].flatMap(([kind, all]) => {
      const sites = [...all].filter(isWanted).reverse();
      return sites.length ? GAPS[kind](some(sites)) : [];
    });
    return { origins, omitted: [...ofDatabases, ...gaps] };
  }
}

/**
 * A few small records can be slow only because the machine was busy, and they may be the login.
 * @param {Reading} reading
 */
function isCostly({ database, omitted, bytes = 0, milliseconds = 0 }) {
  if (!database) return omitted !== undefined;
  const isLong = database.stores.some((store) => store.records.length > 50);
  return bytes > COSTLY_DATABASE.bytes || (isLong && milliseconds > COSTLY_DATABASE.milliseconds);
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
