// Writes a state as JSON text, without going over the large values that have not changed.
'use strict';

const { createHash, randomUUID } = require('node:crypto');

/**
 * @typedef {{digest: string, bytes: number}} Measure
 * @typedef {object} Base A whole state that has been given out.
 * @property {string} name The SHA-256 of its text.
 * @property {number} bytes
 * @property {Map<string, number[]>} places The range of bytes that each of its parts takes, by digest.
 * @property {number} spent How many bytes its patches have taken.
 */

/** A patch that would keep less than this is not worth depending on another checkpoint. */
const LEAST_KEPT_BYTES = 64 << 10;

/** Stands for a part in the text around it. No page can know it. */
const GAP = randomUUID();

/** @type {WeakSet<object>} */
const parts = new WeakSet();

/** @type {WeakMap<object, Measure>} */
const measures = new WeakMap();

/**
 * Marks a value that will never be modified, so that it is measured only once.
 * @template {object} T
 * @param {T} value
 */
function part(value) {
  parts.add(value);
  return value;
}

/**
 * Goes through a value's JSON text in order, leaving the parts within it to `onPart`.
 * @param {object} value
 * @param {(text: string) => void} onText
 * @param {(part: object) => void} onPart
 */
function walk(value, onText, onPart) {
  /** @type {object[]} */
  const inner = [];
  const outline = JSON.stringify(value, (_, member) => {
    if (member === value || !parts.has(member)) return member;
    inner.push(member);
    return GAP;
  });
  for (const [at, text] of outline.split(`"${GAP}"`).entries()) {
    onText(text);
    if (at < inner.length) onPart(inner[at]);
  }
}

/**
 * @param {object} value
 * @returns {Measure}
 */
function measure(value) {
  const known = measures.get(value);
  if (known) return known;
  const hash = createHash('sha256');
  let bytes = 0;
  /** @type {(text: string, length?: number) => void} */
  const add = (text, length = Buffer.byteLength(text)) => {
    hash.update(text);
    bytes += length;
  };
  walk(value, add, (inner) => add(measure(inner).digest, measure(inner).bytes));
  const measured = { digest: hash.digest('base64'), bytes };
  if (parts.has(value)) measures.set(value, measured);
  return measured;
}

/**
 * @param {object} state
 * @returns {{text: string, base: Base}}
 */
function whole(state) {
  const places = new Map();
  let [text, bytes] = ['', 0];
  const addText = (/** @type {string} */ more) => {
    text += more;
    bytes += Buffer.byteLength(more);
  };
  const addPart = (/** @type {object} */ inner) => {
    const start = bytes;
    walk(inner, addText, addPart);
    places.set(measure(inner).digest, [start, bytes]);
  };
  walk(state, addText, addPart);
  const name = createHash('sha256').update(text).digest('hex');
  return { text, base: { name, bytes, places, spent: 0 } };
}

/**
 * The state as new text and ranges of the base's, which the host's store puts together again.
 * Nothing once the patches to this base would have cost more than a new one.
 * @param {object} state
 * @param {Base} base
 * @returns {{text: string, base: Base} | undefined}
 */
function patch(state, base) {
  /** @type {(string | number[])[]} */
  const pieces = [];
  let [kept, spent] = [0, base.spent];
  const addText = (/** @type {string} */ text) => {
    pieces.push(text);
    spent += text.length;
  };
  const addPart = (/** @type {object} */ inner) => {
    const place = base.places.get(measure(inner).digest);
    if (!place) return walk(inner, addText, addPart);
    pieces.push(place);
    kept += measure(inner).bytes;
  };
  walk(state, addText, addPart);
  // A value that was copied is kept twice, and the store takes no patch that keeps more than there is.
  if (kept < Math.max(LEAST_KEPT_BYTES, spent) || kept > base.bytes) return undefined;
  return { text: JSON.stringify({ patches: base.name, pieces }), base: { ...base, spent } };
}

module.exports = { measure, part, patch, whole };
