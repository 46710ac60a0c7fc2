// IndexedDB, to and from the format of Playwright's storage state. All of this runs in the page.
'use strict';

const { fingerprint } = require('./areas');

/**
 * @typedef {{keyPath?: string, keyPathArray?: string[]}} Keyed
 * @typedef {{key?: any, keyEncoded?: any, value?: any, valueEncoded?: any}} StoredRecord
 * @typedef {Keyed & {name: string, multiEntry: boolean, unique: boolean}} Index
 * @typedef {Keyed & {name: string, autoIncrement: boolean, indexes: Index[], records: StoredRecord[]}} Store
 * @typedef {{name: string, version: number, stores: Store[]}} Database
 * @typedef {object} Reading
 * @property {string} name
 * @property {Database} [database] The page leaves it out if `print` is the one that was known.
 * @property {string} [print]
 * @property {string} [omitted] What could not be read of it, or why none could.
 * @property {string} [stale] Why it was not read this time.
 * @property {number} [bytes]
 * @property {number} [milliseconds]
 */

/** @returns {Record<string, any>} The typed arrays, by their names in the format. */
function typedArrays() {
  return {
    i8: Int8Array,
    ui8: Uint8Array,
    ui8c: Uint8ClampedArray,
    i16: Int16Array,
    ui16: Uint16Array,
    i32: Int32Array,
    ui32: Uint32Array,
    f32: Float32Array,
    f64: Float64Array,
    bi64: BigInt64Array,
    bui64: BigUint64Array,
  };
}

/**
 * Whether JSON holds a value as it is.
 * @param {any} value
 * @param {Set<object>} seen
 * @returns {boolean}
 */
function isPlain(value, seen) {
  if (typeof value === 'number') return Number.isFinite(value);
  if (typeof value !== 'object') return typeof value === 'string' || typeof value === 'boolean';
  if (value === null) return true;
  if (seen.has(value)) return false;
  seen.add(value);
  const members = Array.isArray(value)
    ? [...value]
    : Object.getPrototypeOf(value) === Object.prototype && Object.values(value);
  return members && members.every((member) => isPlain(member, seen));
}

/**
 * Throws for what cannot leave the browser as text, such as a Blob or a CryptoKey.
 * @param {any} value
 * @param {Map<object, number>} ids
 * @returns {any}
 */
function encode(value, ids) {
  const base64 = (/** @type {Uint8Array} */ bytes) =>
    btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
  if (typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)) return value;
  if (typeof value === 'bigint') return { bi: String(value) };
  if (value === null || typeof value !== 'object') return { v: String(value) };
  if (value instanceof Date) return { d: value.toJSON() };
  if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
  if (value instanceof Error) return { e: { n: value.name, m: value.message, s: value.stack } };
  if (value instanceof ArrayBuffer) return { ab: { b: base64(new Uint8Array(value)) } };
  const [k] = Object.entries(typedArrays()).find(([, kind]) => value instanceof kind) ?? [];
  if (k) return { ta: { k, b: base64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)) } };

  if (ids.has(value)) return { ref: ids.get(value) };
  const id = ids.size + 1;
  ids.set(value, id);
  if (Array.isArray(value)) return { id, a: [...value].map((item) => encode(item, ids)) };
  if (value instanceof Set) return { id, s: [...value].map((item) => encode(item, ids)) };
  if (value instanceof Map)
    return { id, m: [...value].map(([key, item]) => ({ k: encode(key, ids), v: encode(item, ids) })) };
  if (Object.getPrototypeOf(value) !== Object.prototype) throw new TypeError(value.constructor.name);
  return { id, o: Object.entries(value).map(([key, item]) => ({ k: key, v: encode(item, ids) })) };
}

/**
 * @param {any} code
 * @param {Map<number, unknown>} objects
 * @returns {any}
 */
function decode(code, objects) {
  const buffer = (/** @type {string} */ text) =>
    Uint8Array.from(atob(text), (char) => char.charCodeAt(0)).buffer;
  if (typeof code !== 'object' || code === null) return code;
  if ('ref' in code) return objects.get(code.ref);
  if ('v' in code) return code.v === 'null' ? null : code.v === 'undefined' ? undefined : Number(code.v);
  if ('bi' in code) return BigInt(code.bi);
  if ('d' in code) return new Date(code.d ?? NaN);
  if ('r' in code) return new RegExp(code.r.p, code.r.f);
  if ('e' in code) return Object.assign(new Error(code.e.m), { name: code.e.n, stack: code.e.s });
  if ('ab' in code) return buffer(code.ab.b);
  if ('ta' in code) return new (typedArrays()[code.ta.k])(buffer(code.ta.b));

  /** @type {any} */
  const value = code.a ? [] : code.s ? new Set() : code.m ? new Map() : {};
  objects.set(code.id, value);
  for (const item of code.a ?? []) value.push(decode(item, objects));
  for (const item of code.s ?? []) value.add(decode(item, objects));
  for (const { k, v } of code.m ?? []) value.set(decode(k, objects), decode(v, objects));
  for (const { k, v } of code.o ?? [])
    Object.defineProperty(value, k, { value: decode(v, objects), enumerable: true });
  return value;
}

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function result(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * @param {IDBObjectStore} store
 * @param {() => void} onOmitted
 * @returns {Promise<Store>}
 */
async function readStore(store, onOmitted) {
  /** @param {{keyPath: string | string[] | null}} keyed */
  const pathOf = ({ keyPath }) =>
    Array.isArray(keyPath) ? { keyPathArray: keyPath } : { keyPath: keyPath ?? undefined };
  /** @type {(name: string, value: unknown) => object} */
  const member = (name, value) =>
    isPlain(value, new Set()) ? { [name]: value } : { [`${name}Encoded`]: encode(value, new Map()) };

  const indexes = Array.from(store.indexNames, (name) => store.index(name)).map((index) => ({
    name: index.name,
    ...pathOf(index),
    multiEntry: index.multiEntry,
    unique: index.unique,
  }));
  const [keys, values] = await Promise.all([result(store.getAllKeys()), result(store.getAll())]);
  const records = values.flatMap((value, at) => {
    try {
      return [{ ...(store.keyPath === null && member('key', keys[at])), ...member('value', value) }];
    } catch {
      onOmitted();
      return [];
    }
  });
  return { name: store.name, autoIncrement: store.autoIncrement, ...pathOf(store), indexes, records };
}

/**
 * @param {string} name
 * @param {{records: number, bytes: number}} limits
 * @param {string | undefined} known
 * @returns {Promise<Reading>}
 */
async function readDatabase(name, limits, known) {
  const opening = indexedDB.open(name);
  // It was deleted a moment ago, and opening it must not make it again.
  opening.onupgradeneeded = () => opening.transaction?.abort();
  const connection = await result(opening);
  connection.onversionchange = () => connection.close();
  try {
    const names = Array.from(connection.objectStoreNames);
    const transaction = names.length ? connection.transaction(names) : undefined;
    const open = transaction ? names.map((store) => transaction.objectStore(store)) : [];
    const counts = await Promise.all(open.map((store) => result(store.count())));
    if (counts.reduce((sum, count) => sum + count, 0) > limits.records) return { name, omitted: 'too large' };

    /** @type {string | undefined} */
    let omitted;
    const stores = await Promise.all(
      open.map((store) => readStore(store, () => (omitted = 'its files and keys'))),
    );
    const database = { name, version: connection.version, stores };
    const text = JSON.stringify(database);
    if (text.length > limits.bytes) return { name, omitted: 'too large' };
    const print = fingerprint(text);
    return { name, print, bytes: text.length, omitted, database: print === known ? undefined : database };
  } finally {
    connection.close();
  }
}

/**
 * Reads this origin's databases. It gives nothing in a frame that may have none, such as a sandboxed one.
 * @param {object} options
 * @param {{name: string, print?: string, skip: boolean}[]} options.known
 * @param {{records: number, bytes: number}} options.limits
 */
async function readDatabases({ known, limits }) {
  const listed = await indexedDB.databases().catch((error) => {
    if (error.name !== 'SecurityError') throw error;
  });
  if (!listed) return undefined;
  /** @type {Reading[]} */
  const readings = [];
  for (const name of listed.map((info) => info.name ?? '').sort()) {
    const [start, last] = [performance.now(), known.find((other) => other.name === name)];
    if (last?.skip) {
      readings.push({ name, stale: 'it is large, so it is read only at intervals' });
      continue;
    }
    const reading = await readDatabase(name, limits, last?.print).catch(() => undefined);
    const milliseconds = performance.now() - start;
    readings.push(reading ? { ...reading, milliseconds } : { name, stale: 'it could not be read' });
  }
  return { origin: self.origin, readings };
}

/**
 * Replaces one database of this origin.
 * @param {Database} database
 */
async function writeDatabase({ name, version, stores }) {
  await result(indexedDB.deleteDatabase(name));
  const opening = indexedDB.open(name, version);
  opening.onupgradeneeded = () => {
    for (const { name, autoIncrement, keyPath, keyPathArray, indexes, records } of stores) {
      const store = opening.result.createObjectStore(name, {
        autoIncrement,
        keyPath: keyPathArray ?? keyPath,
      });
      for (const index of indexes)
        store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? '', index);
      for (const record of records) {
        const value = 'value' in record ? record.value : decode(record.valueEncoded, new Map());
        store.put(value, record.key ?? decode(record.keyEncoded, new Map()));
      }
    }
  };
  (await result(opening)).close();
}

module.exports = {
  readDatabases,
  readingCallees: [fingerprint, typedArrays, isPlain, encode, result, readStore, readDatabase],
  writeDatabase,
  writingCallees: [typedArrays, decode, result],
};
