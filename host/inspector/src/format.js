// Numbers, times and arguments as people read them.

const BYTES_PER_TOKEN = 4;
const numbers = new Intl.NumberFormat('en');
const times = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const dates = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short', hourCycle: 'h23' });

export const number = numbers.format;
export const time = times.format;
export const date = dates.format;

/** @param {number} bytes */
export const tokens = (bytes) => number(Math.round(bytes / BYTES_PER_TOKEN));

/** @type {(amount: number, noun: string) => string} */
export const count = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? '' : 's'}`;

/** @param {string} id */
export const short = (id) => id.slice(0, 8);

/** @param {number} micros */
export function duration(micros) {
  if (micros < 1000) return `${micros} µs`;
  if (micros < 1e6) return `${(micros / 1000).toFixed(micros < 10_000 ? 1 : 0)} ms`;
  return `${(micros / 1e6).toFixed(1)} s`;
}

/** @type {(value: unknown) => string} */
export const asText = (value) => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''));

/** @type {(value: unknown, name?: string) => string[]} A flag says nothing without its name. */
function leaves(value, name = '') {
  if (value && typeof value === 'object')
    return Object.entries(value).flatMap(([name, inner]) => leaves(inner, name));
  return [value === true ? name : value === false ? `${name}: false` : String(value)];
}

/**
 * The values of a call's arguments, on one line. JSON that was cut short is left as it is.
 * @param {string | null} json
 */
export function gist(json) {
  try {
    return leaves(JSON.parse(json ?? '{}')).join(' · ');
  } catch {
    return json;
  }
}

/** @param {string} json */
export function indented(json) {
  try {
    return JSON.stringify(JSON.parse(json), null, 2);
  } catch {
    return json;
  }
}

/** @type {(...names: unknown[]) => string} */
export const classes = (...names) => names.filter(Boolean).join(' ');
