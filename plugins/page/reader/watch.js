// Hears all that happens in the document between looks.

import { KEYS, PRESSES, SIDE_EFFECTS, admits, noteMutation, notePassing } from './acting/guard.js';
import { isOverlay } from './acting/labels.js';
import { closedRoots } from './dom/access.js';
import { connect, ownTargetOf, relayedInputType } from './dom/probe.js';
import { refusedFields } from './dom/states.js';
import { noteArrivals, noteInput, noteRecord } from './glimpses.js';
import { noteActionIn, noteCauseOf, sample } from './identity/promise.js';
import { DEEP, SELF, entries } from './tree/entry.js';
import { hooks, markAround } from './tree/model.js';

const OBSERVED = {
  attributes: true,
  attributeOldValue: true,
  characterData: true,
  childList: true,
  subtree: true,
};
/** A message that is shown for less time than this is hard to read, too. */
const SAMPLE_MS = 100;
/** Looking between calls takes at most this share of the page's time, and stops when the agent has. */
const SAMPLING_SHARE = 1 / 20;
const SAMPLING_MS = 120_000;

/** @type {Map<string, (event: any) => void>} */
const listeners = new Map();
let isDisposed = false;
let [lastCall, sampleCost] = [0, 0];
/** @type {ReturnType<typeof setTimeout> | undefined} */
let sampling;

function sampleSoon() {
  if (sampling !== undefined || performance.now() - lastCall > SAMPLING_MS) return;
  sampling = setTimeout(
    () => {
      const began = performance.now();
      const change = sample();
      if (change) noteArrivals(change);
      [sampling, sampleCost] = [undefined, performance.now() - began];
    },
    Math.max(SAMPLE_MS, sampleCost / SAMPLING_SHARE),
  );
}

/** @param {MutationRecord[]} records */
function take(records) {
  for (const record of records) {
    if (isOverlay(record.addedNodes[0] ?? record.removedNodes[0] ?? record.target)) continue;
    markAround(record.target, record.type === 'attributes' ? DEEP : SELF);
    noteRecord(record);
  }
}

const observer = new MutationObserver((records) => {
  take(records);
  noteCauseOf(records);
  noteMutation();
  sampleSoon();
});

/** @type {(type: string, listener: (event: any) => void) => void} */
const listen = (type, listener) => void listeners.set(type, listener);

/** @param {EventTarget} target Safe to repeat. */
function attach(target) {
  for (const [type, listener] of listeners) target.addEventListener(type, listener, true);
}

/** @param {Event} event */
function onInput(event) {
  const target = ownTargetOf(event);
  if (!target) return;
  // The probe has asked already, unless the page has none.
  if (relayed !== event.type && !admits(event.type, target, event.isTrusted)) {
    event.preventDefault();
    return event.stopImmediatePropagation();
  }
  relayed = '';
  notePassing(event);
  if (!event.isTrusted) return;
  noteInput();
  noteActionIn(entries.get(target));
  if (event.type === 'input') refusedFields.delete(target);
}

let relayed = '';

/** @param {CustomEvent<string>} event */
function onRelayedInput(event) {
  const [type, isTrusted] = event.detail.split(' ');
  const [target] = event.composedPath();
  // From outside a closed root the probe sees only its host, so the listener in there decides.
  if (target instanceof Element && closedRoots.has(target)) return;
  if (admits(type, target, isTrusted === 'true')) relayed = type;
  else event.preventDefault();
}

/** @param {string} probeKey */
export function watch(probeKey) {
  connect(probeKey, listen, (element) => markAround(element, DEEP), attach);
  listen(relayedInputType(), onRelayedInput);
  for (const type of [...PRESSES, ...KEYS]) listen(type, onInput);
  for (const type of SIDE_EFFECTS) listen(type, notePassing);
  listen('invalid', (/** @type {Event} */ event) => {
    const field = /** @type {Element} */ (event.composedPath()[0]);
    // A script that only asks whether a form is valid shows no message, and moves no focus.
    setTimeout(() => field.matches(':user-invalid, :focus') && refusedFields.add(field));
  });
  const onRestyled = (/** @type {TransitionEvent} */ event) => {
    const [target] = event.composedPath();
    if (!(target instanceof Element) || /color|shadow|background/.test(event.propertyName)) return;
    markAround(target, SELF);
    sampleSoon();
  };
  for (const type of ['transitionend', 'animationend', 'toggle']) listen(type, onRestyled);
  hooks.flush = () => take(observer.takeRecords());
  hooks.onShadow = (root) => observer.observe(root, OBSERVED);
  observer.observe(document, OBSERVED);
}

/** To be called at each question from the plugin. */
export function wake() {
  if (isDisposed) return;
  clearTimeout(sampling);
  [sampling, lastCall] = [undefined, performance.now()];
  // `document.open()` drops listeners.
  attach(window);
}

export function dispose() {
  isDisposed = true;
  observer.disconnect();
  clearTimeout(sampling);
  for (const [type, listener] of listeners) removeEventListener(type, listener, true);
}
