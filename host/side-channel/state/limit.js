// Keeps a state within what the wire can carry, by leaving out its largest values and naming them.
'use strict';

const { measure } = require('./text');

/** A line to the host may have 64 MiB, and the state's text can double as it is escaped for one. */
const MAX_STATE_MIB = 24;
const MAX_NAMED = 3;

/**
 * The first few of a list, in words.
 * @param {string[]} names
 */
function some(names) {
  const rest = names.length - MAX_NAMED;
  return names.slice(0, MAX_NAMED).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

/**
 * @param {string} kind
 * @param {string[]} names
 * @param {string} origin
 */
function valuesInWords(kind, names, origin) {
  return `${kind} ${some(names.map((name) => `"${name.slice(0, 40)}"`))} of ${origin}`;
}

/**
 * Modifies the state, but none of its parts.
 * @param {Required<Pick<import('./index').State, 'origins' | 'tabs' | 'omitted'>>} state
 */
function fit(state) {
  let excess = measure(state).bytes - (MAX_STATE_MIB << 20);
  if (excess <= 0) return;
  /** @type {{kind: string, holder: any, key: string}[]} */
  const lists = [
    ...state.origins.map((holder) => ({ kind: 'localStorage', holder, key: 'localStorage' })),
    ...state.origins.map((holder) => ({ kind: 'IndexedDB', holder, key: 'indexedDB' })),
    ...state.tabs
      .flatMap((tab) => tab.sessionStorage ?? [])
      .map((holder) => ({ kind: 'sessionStorage', holder, key: 'items' })),
  ];
  const largestFirst = lists
    .flatMap(({ holder, key }) => holder[key] ?? [])
    .map((value) => ({ value, bytes: measure(value).bytes }))
    .sort((one, other) => other.bytes - one.bytes);
  const dropped = new Set();
  for (const { value, bytes } of largestFirst) {
    if (excess <= 0) break;
    dropped.add(value);
    excess -= bytes;
  }
  for (const { kind, holder, key } of lists) {
    /** @type {{name: string}[]} */
    const values = holder[key] ?? [];
    const names = values.filter((value) => dropped.has(value)).map(({ name }) => name);
    if (names.length === 0) continue;
    holder[key] = values.filter((value) => !dropped.has(value));
    state.omitted.unshift(`${valuesInWords(kind, names, holder.origin)} (over ${MAX_STATE_MIB} MiB in all)`);
  }
}

module.exports = { fit, some, valuesInWords };
