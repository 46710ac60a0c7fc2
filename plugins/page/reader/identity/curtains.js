// A loading screen hides the page, so what it says is no part of what the controls behind it are about.

import { holds, oneLine } from '../dom/access.js';
import { entries } from '../tree/entry.js';

/**
 * @typedef {import('../tree/entry.js').ElementEntry} ElementEntry
 * @typedef {import('./subject.js').IsIgnorable} IsIgnorable
 */

/** One that says or holds more is a page of its own. */
const MAX_TEXT_LENGTH = 300;
const MAX_ELEMENTS = 1000;
const SEEN = { opacityProperty: true, visibilityProperty: true };

/** @type {WeakMap<ElementEntry, IsIgnorable>} For what was behind a curtain when the agent was last told. */
let ignorable = new WeakMap();

/**
 * @param {Element} curtain
 * @returns {IsIgnorable | undefined} For its own texts, once it has gone.
 */
function ownTextsOf(curtain) {
  if (!(curtain instanceof HTMLElement) || curtain instanceof HTMLFormElement) return undefined;
  // Reading the text of a large one would slow every reply.
  if (curtain.getElementsByTagName('*').item(MAX_ELEMENTS)) return undefined;
  const said = curtain.innerText;
  if (!said || said.length > MAX_TEXT_LENGTH) return undefined;
  // A box with no node of its own has left its texts with the node around it.
  const outer = entries.get(curtain)?.nearestNode();
  const isOnlyItsOwn = (/** @type {string} */ line) => outer?.children.filter((it) => it === line).length === 1;
  const loose = said.split('\n').map(oneLine).filter(isOnlyItsOwn);
  return ({ text, node: { entry } }) =>
    !curtain.checkVisibility(SEEN) &&
    (holds(curtain, entry.element) || (entry === outer?.entry && loose.includes(text)));
}

/**
 * @param {Element[]} curtains The covers that fill the window.
 * @param {(curtain: Element) => ElementEntry[]} behind
 */
export function noteCurtains(curtains, behind) {
  ignorable = new WeakMap();
  for (const curtain of curtains) {
    const isIgnorable = ownTextsOf(curtain);
    if (isIgnorable) for (const entry of behind(curtain)) ignorable.set(entry, isIgnorable);
  }
}

/** @type {(control: ElementEntry, token: import('./tokens.js').Token) => boolean} */
export const wasOnCurtainOver = (control, token) => ignorable.get(control)?.(token) ?? false;
