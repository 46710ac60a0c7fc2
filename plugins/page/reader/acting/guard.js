// Holds the promise at the instant of the input: an event reaches the page only if it is on its way to
// the control that was meant, and that control is still about the same thing.

import { focusedElement, holds } from '../dom/access.js';
import { relayInput } from '../dom/probe.js';
import { hasTickedAgain } from '../identity/motion.js';
import { acceptEffects, catchUp, isBroken, noteActionIn, now, pathOf } from '../identity/promise.js';

/**
 * @typedef {import('../tree/entry.js').Identity} Identity
 *
 * @typedef {object} Order
 * @property {Identity} identity
 * @property {Element[]} area Where the first event must land.
 * @property {'press' | 'keys'} input
 * @property {boolean} [isText] Whether it is text for the focus.
 * @property {boolean} isChecked False for a selector, which promises nothing.
 * @property {import('./foresee.js').Check} [isForeseen]
 * @property {Identity} [end] Where a drag is to end.
 *
 * @typedef {'changed' | 'missed' | 'interrupted'} Stop `interrupted` comes after a part of the input has got through.
 */

export const PRESSES = new Set(
  'pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu drop'.split(' '),
);
export const KEYS = new Set('keydown keypress keyup beforeinput input change'.split(' '));
/** What a page does on hearing these is the input's effect too. */
export const SIDE_EFFECTS =
  'pointerover pointerenter pointerout pointerleave pointermove mouseover mouseenter mouseout mouseleave mousemove focusin focusout dragstart dragenter dragover'.split(
    ' ',
  );

const OPENERS = '[aria-haspopup], [aria-expanded], [role=tab], [role=combobox]';
/** An input that never comes must not keep a person from their own browser. */
const LIFETIME_MS = 8000;

/** @type {(Order & {element: Element, endElement?: Element, undo: () => void, since: number, until: number, hasBegun: boolean, isOver: boolean, stop?: Stop}) | undefined} */
let guard;
/** @type {Event | undefined} The latest that the page was let hear. */
let passing;
let hasForeignChange = false;

/**
 * A way to give a field back what it holds now.
 * @param {Element} field
 */
function keepValueOf(field) {
  if (field instanceof HTMLSelectElement) {
    const chosen = [...field.selectedOptions];
    return () => [...field.options].forEach((option) => (option.selected = chosen.includes(option)));
  }
  const value = field instanceof HTMLInputElement && field.type !== 'file' ? field.value : undefined;
  return () => void (value === undefined || Reflect.set(field, 'value', value));
}

/** @param {Order} order */
export function arm(order) {
  const [element, endElement] = [order.identity.entry.element, order.end?.entry.element];
  guard = {
    ...order,
    element,
    endElement,
    undo: keepValueOf(element),
    since: now(),
    until: performance.now() + LIFETIME_MS,
    hasBegun: false,
    isOver: false,
  };
  hasForeignChange = false;
  relayInput(true);
}

/** Text that finds no field at the focus is dropped, and no event says so. */
function wasDropped() {
  if (!guard?.isText || guard.hasBegun || !isActive()) return false;
  const focused = focusedElement();
  return !focused || !guard.area.some((element) => holds(element, focused));
}

/** @returns {Stop | undefined} Why the input did not arrive whole, if it did not. */
export function disarm() {
  const stop = guard?.stop ?? (wasDropped() ? 'missed' : undefined);
  if (guard) relayInput(false);
  guard = passing = undefined;
  return stop;
}

const isActive = () => guard !== undefined && !guard.isOver && performance.now() < guard.until;

/** To be called when the document has changed. */
export function noteMutation() {
  if (!guard || !isActive() || guard.stop) return;
  // Frameworks draw in a microtask, which runs while the event that caused it is still under way.
  const isEffect = passing !== undefined && passing.eventPhase !== Event.NONE;
  if (isEffect && guard.isChecked && !hasForeignChange) acceptEffects('mutations');
  else hasForeignChange = true;
}

/** @param {NonNullable<typeof guard>} order */
function hasChanged({ identity, end, element, endElement, since, hasBegun, input, isChecked }) {
  if (!isChecked || (hasBegun && !hasForeignChange)) return false;
  hasForeignChange = false;
  // Once it has begun, typing, dragging and opening change the page in ways of their own.
  const isOwn = hasBegun && (input === 'keys' || end !== undefined || identity.entry.dom.matches(OPENERS));
  const root = isOwn ? acceptEffects('mutations') : catchUp('mutations');
  const isElsewhere = (/** @type {Identity} */ it, /** @type {Element | undefined} */ was) =>
    was?.isConnected === true && (it.entry.element !== was || it.entry.identity !== it);
  if (isOwn) return end ? isElsewhere(end, endElement) : isElsewhere(identity, element);
  if (identity.entry.element !== element || !pathOf(root, identity)) return !hasBegun || element.isConnected;
  return isBroken(
    identity,
    (token) =>
      (hasBegun && (token.kind === 'value' || token.kind === 'state')) ||
      (identity.refusals > 0 && hasTickedAgain(token)),
    since,
  );
}

/** @type {(isForeseen: import('./foresee.js').Check, target: EventTarget | undefined) => boolean} */
function isAsForeseen(isForeseen, target) {
  catchUp('mutations');
  return isForeseen(target instanceof Element ? target : undefined);
}

/**
 * @param {string} type
 * @param {EventTarget | undefined} target
 * @param {boolean} isTrusted
 * @returns {boolean} Whether the page may hear it.
 */
export function admits(type, target, isTrusted) {
  // The first click of two may have turned the control into another.
  if (guard?.isOver && guard.isForeseen && type === 'pointerdown' && !isAsForeseen(guard.isForeseen, target))
    Object.assign(guard, { isOver: false, stop: 'interrupted' });
  if (!guard || !isActive()) return true;
  // Playwright sets a list's choice, or a date, with events of its own making.
  const isOurs =
    guard.input === 'press'
      ? isTrusted && PRESSES.has(type)
      : KEYS.has(type) && (isTrusted || target === guard.element);
  if (!isOurs || guard.stop) return !isOurs;
  const { area, hasBegun, identity } = guard;
  const isOnTarget = () => area.some((element) => target instanceof Node && holds(element, target));
  // A field that loses the focus to ours says so first.
  if (type === 'change' && !isOnTarget()) return true;
  // Playwright has set the value before its first event, and that is no change of subject.
  const redo = isTrusted || hasBegun ? undefined : keepValueOf(guard.element);
  if (redo) guard.undo();
  if (hasChanged(guard)) guard.stop = hasBegun ? 'interrupted' : 'changed';
  else if (!hasBegun && !isOnTarget()) guard.stop = 'missed';
  else if (!hasBegun && guard.isForeseen && !isAsForeseen(guard.isForeseen, target)) guard.stop = 'changed';
  if (guard.stop) return false;
  redo?.();
  noteActionIn(identity.entry);
  guard.hasBegun = true;
  guard.until = performance.now() + LIFETIME_MS;
  guard.isOver = /click$|^contextmenu$|^drop$/.test(type);
  return true;
}

/** @param {Event} event One that the page is about to hear. */
export function notePassing(event) {
  if (guard && event.isTrusted) passing = event;
}
