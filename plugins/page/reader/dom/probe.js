// Asks the probe, in the page's own world, for what only it can know. It answers at once, in events.

import { closedRoots } from './access.js';

export const [PRESS, HOVER, DRAG, DROP, DELEGATES] = [1, 2, 4, 8, 16];

/** @type {[string, number][]} */
const HANDLER_ATTRIBUTES = [
  ...['click', 'dblclick', 'contextmenu', 'mousedown', 'mouseup', 'pointerdown', 'pointerup', 'touchstart'].map(
    (type) => /** @type {[string, number]} */ ([type, PRESS]),
  ),
  ['mouseover', HOVER],
  ['mouseenter', HOVER],
  ['mousemove', HOVER],
  ['dragstart', DRAG],
  ['drop', DROP],
  ['dragover', DROP],
];
const KIND_OF_ATTRIBUTE = new Map(HANDLER_ATTRIBUTES.map(([type, kind]) => [`on${type}`, kind]));

/** @type {WeakMap<Element, number>} */
const listening = new WeakMap();
let key = '';
let hasAsked = false;
let cause = Infinity;

/**
 * @param {string} probeKey
 * @param {(type: string, listener: (event: any) => void) => void} listen On the window and in every closed root.
 * @param {(element: Element) => void} onNews
 * @param {(root: ShadowRoot) => void} onClosedRoot
 */
export function connect(probeKey, listen, onNews, onClosedRoot) {
  key = probeKey;
  listen(`${key}listens`, (/** @type {CustomEvent<number>} */ event) => {
    const element = ownTargetOf(event);
    if (!element) return;
    listening.set(element, event.detail);
    onNews(element);
  });
  listen(`${key}cause`, (/** @type {CustomEvent<number>} */ { detail }) => void (cause = detail));
  listen(`${key}root`, (/** @type {FocusEvent} */ { relatedTarget: root }) => {
    if (!(root instanceof ShadowRoot)) return;
    closedRoots.set(root.host, root);
    onClosedRoot(root);
    onNews(root.host);
  });
}

/**
 * The element that an event is for, unless that is in a closed root and another listener will be told.
 * @param {Event} event
 */
export function ownTargetOf(event) {
  const [target] = event.composedPath();
  if (!(target instanceof Element)) return null;
  return closedRoots.has(target) && event.eventPhase !== Event.AT_TARGET ? null : target;
}

export function askForNews() {
  dispatchEvent(new CustomEvent(`${key}ask`, { detail: hasAsked ? 'news' : 'all' }));
  hasAsked = true;
}

/** When the input or script ran that led to the latest change of the document. Without a probe, it is new. */
export function causedAt() {
  cause = Infinity;
  dispatchEvent(new CustomEvent(`${key}why`));
  return cause;
}

/**
 * Has the probe pass on each input before the page hears it, in an event of the returned type.
 * @param {boolean} isOn
 */
export function relayInput(isOn) {
  dispatchEvent(new CustomEvent(`${key}guard`, { detail: isOn }));
}

export const relayedInputType = () => `${key}input`;

/**
 * What an element listens for.
 * @param {Element} element
 * @param {string[]} attributes The names of those that it has.
 */
export function kindsHeardBy(element, attributes) {
  let kinds = listening.get(element) ?? 0;
  for (const name of attributes) kinds |= KIND_OF_ATTRIBUTE.get(name) ?? 0;
  return kinds;
}
