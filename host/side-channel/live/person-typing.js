// What a person types, held in memory so that it can be kept out of everything that is stored.
'use strict';

const { unlessBlocked } = require('../health/blocking');
const { within } = require('../shared/within');
const { passwords } = require('../fields/in-page');
const session = require('../session');
const { evaluate } = require('../state/evaluate');

/**
 * @typedef {import('playwright-core').Frame} Frame
 * @typedef {{name: string, value: string}} Field
 */

/** A page may log a moment after the last key. */
const GRACE_MS = 2000;
const PAGE_MS = 500;
const MOST_TEXTS = 500;
/** Keys that neither type nor move the caret. */
const SILENT_KEY = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|Dead|Process|Unidentified)$/;

let isListening = false;
/** What has been typed since the caret last moved by other means. */
let run = '';
/** When the last text was typed, if any was in this take-over. */
let typedAt = 0;
let hasUnreadFields = false;
let withheld = 0;
/** @type {Set<string>} */
const texts = new Set();
/** @type {Set<string>} The names under which forms send the fields that were typed into. */
const names = new Set();

/**
 * Runs in the page. Each field that is typed into is a password field from then on.
 * @param {{isOn: boolean, typed: string[]}} args
 * @returns {Field[]}
 */
function watchFields({ isOn, typed }) {
  const key = Symbol.for('pwproxy.person');
  /** @type {{fields: Set<HTMLElement>, onInput: (event: Event) => void}} */
  const state = Reflect.get(self, key) ?? {
    fields: new Set(),
    onInput: (/** @type {InputEvent} */ event) =>
      event.isTrusted && event.inputType && note(event.composedPath()[0]),
  };
  const note = (/** @type {EventTarget} */ field) => {
    if (!(field instanceof HTMLElement)) return;
    state.fields.add(field);
    passwords().add(field);
  };
  Reflect.set(self, key, state);
  for (const type of ['beforeinput', 'input'])
    (isOn ? addEventListener : removeEventListener)(type, state.onInput, true);
  // A script may spread a code over a box for each character.
  for (const box of document.querySelectorAll('input'))
    if (box.maxLength === box.value.length && box.value && typed.some((text) => text.includes(box.value)))
      note(box);
  const fields = [...state.fields].map((field) => ({
    name: field.getAttribute('name') ?? '',
    value: 'value' in field ? String(field.value) : '',
  }));
  if (!isOn) state.fields.clear();
  return fields;
}

/** @param {string} text */
function remember(text) {
  texts.delete(text);
  if (text.trim()) texts.add(text);
  if (texts.size > MOST_TEXTS) texts.delete([...texts][0]);
}

/** @param {Frame} frame */
async function readFrame(frame) {
  const ask = () => evaluate(frame, watchFields, { isOn: isListening, typed: [...texts].slice(-20) }, [passwords]);
  const fields = await within(PAGE_MS, unlessBlocked(frame.page(), ask)).catch(() => []);
  for (const { name, value } of Array.isArray(fields) ? fields : []) {
    remember(value);
    if (name && names.size < MOST_TEXTS) names.add(name);
  }
}

async function readFields() {
  hasUnreadFields = false;
  const frames = session.pages().flatMap((page) => page.frames());
  await Promise.all(frames.filter((frame) => frame.url()).map(readFrame));
}

function begin() {
  [isListening, typedAt, withheld] = [true, 0, 0];
  return readFields();
}

/** @param {Frame} frame One with a new document. */
function follow(frame) {
  if (isListening) void readFrame(frame);
}

/** @param {string} text */
function add(text) {
  [run, typedAt, hasUnreadFields] = [run + text, Date.now(), true];
}

/** Ends the run, and reads the fields before a press can send their form. */
async function pause() {
  remember(run);
  run = '';
  if (hasUnreadFields) await readFields();
}

/** @param {string} key One that types nothing. */
async function noteKey(key) {
  if (key === 'Backspace') [run, hasUnreadFields] = [[...run].slice(0, -1).join(''), true];
  else if (!SILENT_KEY.test(key)) await pause();
}

/** A text that is too short to be concealed anywhere is still concealed after its field's name. */
async function end() {
  [isListening, hasUnreadFields] = [false, true];
  await pause();
  const short = [...texts].filter((text) => text.length < 6).slice(-20);
  const pairs = [...names]
    .slice(-20)
    .flatMap((name) => short.map((text) => String(new URLSearchParams([[name, text]]))));
  const words = [...texts].flatMap((text) => [text, text.trim().replace(/\s+/g, ' ')]);
  return { typed: [...new Set([...words, ...pairs])], withheld };
}

/** Whether what the page logs or requests now could hold a key or a beginning, which nothing can mask. */
function isUnderWay() {
  return typedAt > 0 && (isListening || Date.now() - typedAt < GRACE_MS);
}

/** Asked once for each console message. */
function withholds() {
  return isUnderWay() && ++withheld > 0;
}

/**
 * An address without the parameters' values that a person typed.
 * @param {string} url
 */
function maskIn(url) {
  if (texts.size === 0 && !run) return url;
  return url.replace(/([?&#][^?&#=]+=)([^&#]+)/g, (pair, lead, sent) => {
    const value = new URLSearchParams(`_=${sent}`).get('_') ?? '';
    return value === run || texts.has(value) ? `${lead}[redacted]` : pair;
  });
}

module.exports = { add, begin, end, follow, isUnderWay, maskIn, noteKey, pause, withholds };
