// What a person would have noticed since the last reply, and two trees do not show: a message that came
// and went, and a change of colour, picture or place.

import { isStyled } from './dom/sheets.js';
import { MOVES_TO_BE_SURE, hasSuccessor } from './identity/motion.js';
import { tokensOf } from './identity/tokens.js';
import { entries } from './tree/entry.js';
import { areaOf, overlap, viewport } from './tree/view.js';

/**
 * @typedef {import('./identity/tokens.js').Token} Token
 * @typedef {import('./tree/node.js').Node} Node
 */

const PAINTING =
  /^(class|style|src|srcset|d|points|transform|fill|stroke|c?[xy][12]?|r|width|height|href|data-(state|active|selected|status|checked|theme))$/;
/** What the pointer and the focus bring about in passing. */
const IN_PASSING = /hover|focus|ripple|ng-(un)?touched|ng-(dirty|pristine)/i;
const MOST_NOTED = 300;
const MOST_TOLD = 5;
const MAX_MESSAGE = 200;
/** More texts than this at once are a page, and no message. */
const MOST_MESSAGE_TEXTS = 8;
const BY_ITSELF_AFTER = 3;
const OWN_DOING_MS = 1500;

/** @type {Token[]} */
let arrivals = [];
/** @type {Map<Element, Map<string, string | null>>} What each attribute was. */
let restyled = new Map();
/** @type {Map<Element, number>} How many more children each has. */
let redrawn = new Map();
/** @type {WeakMap<Element, number>} How often each has changed while nobody acted. */
const restless = new WeakMap();
let lastInput = -Infinity;

export function noteInput() {
  lastInput = performance.now();
}

/** @param {import('./identity/tokens.js').Difference} change */
export function noteArrivals({ gained, lost }) {
  const isMessage = (/** @type {Token} */ token) =>
    /^(data|title|news)$/.test(token.kind) && !hasSuccessor(token, lost) && /\p{L}/u.test(token.text);
  const messages = gained.filter(isMessage);
  if (messages.length <= MOST_MESSAGE_TEXTS) arrivals = [...arrivals, ...messages].slice(-MOST_NOTED);
}

/** @param {MutationRecord} record */
export function noteRecord({ type, target, attributeName, oldValue, addedNodes, removedNodes }) {
  if (
    !(target instanceof Element) ||
    restyled.size + redrawn.size > MOST_NOTED ||
    (attributeName && !PAINTING.test(attributeName))
  )
    return;
  if (performance.now() - lastInput > OWN_DOING_MS) restless.set(target, (restless.get(target) ?? 0) + 1);
  if (attributeName) {
    const was = restyled.get(target) ?? new Map();
    restyled.set(target, was.has(attributeName) ? was : was.set(attributeName, oldValue));
  } else if (type === 'childList') {
    const isShape = (/** @type {globalThis.Node} */ node) =>
      node instanceof Element && !node.firstChild && !IN_PASSING.test(node.getAttribute('class') ?? '');
    const added = [...addedNodes].filter(isShape);
    const wasDrawn = (/** @type {globalThis.Node} */ node) =>
      isShape(node) && (entries.get(/** @type {Element} */ (node))?.look.shown ?? true);
    redrawn.set(target, (redrawn.get(target) ?? 0) + added.length - [...removedNodes].filter(wasDrawn).length);
  }
}

/**
 * @param {Element} element
 * @param {string} name
 * @param {string | null} was
 * @returns {string[]}
 */
function describeChange(element, name, was) {
  const now = element.getAttribute(name);
  const piecesOf = (/** @type {string | null} */ text) =>
    (text ?? '').split(name === 'class' ? /\s+/ : /\s*;\s*/).filter(Boolean);
  const [before, after] = [piecesOf(was), piecesOf(now)];
  const [lost, gained] = [before.filter((it) => !after.includes(it)), after.filter((it) => !before.includes(it))];
  if (name === 'class') {
    const shows = (/** @type {string} */ it) => isStyled(it) && !IN_PASSING.test(it);
    return [...gained.filter(shows).map((it) => `+.${it}`), ...lost.filter(shows).map((it) => `-.${it}`)];
  }
  if (name === 'style') return gained.length > 0 ? gained : lost.map((it) => `no ${it.split(':')[0]}`);
  if (now === was || (name === 'href' && !(element instanceof SVGElement))) return [];
  return [name.startsWith('src') ? 'another picture' : name.startsWith('data-') ? `${name}=${now}` : name];
}

function restylings() {
  const changes = new Map(
    [...redrawn].filter(([, growth]) => growth !== 0).map(([element]) => [element, ['drawing']]),
  );
  for (const [element, attributes] of restyled) {
    const said = [...attributes].flatMap(([name, was]) => describeChange(element, name, was));
    if (said.length > 0) changes.set(element, said);
  }
  /** @type {Map<number, Set<string>>} */
  const byId = new Map();
  for (const [element, said] of changes) {
    const entry = entries.get(element === document.documentElement ? document.body : element);
    const id =
      entry?.live && entry.look.shown && entry.look.visible && !entry.unseen
        ? entry.nearestNode()?.identity.id
        : undefined;
    if (!id || (restless.get(element) ?? 0) >= BY_ITSELF_AFTER || (byId.size >= MOST_TOLD && !byId.has(id)))
      continue;
    const isBlank =
      said[0] === 'drawing' &&
      /** @type {number} */ (redrawn.get(element)) > 0 &&
      !entry?.children().some(({ look, parts }) => look.shown && look.sized && parts.length === 0);
    if (!isBlank && areaOf(overlap(element.getBoundingClientRect(), viewport())) > 0)
      byId.set(id, new Set([...(byId.get(id) ?? []), ...said]));
  }
  return [...byId].map(([id, said]) => ({ id, how: [...said].slice(0, 4).join(' ').slice(0, 100) }));
}

/** @param {Node} root */
function passedMessages(root) {
  const isOver = (/** @type {Token} */ { node, text }) => {
    const later = node.identity.entry.node;
    return (
      (node.identity.moves < MOVES_TO_BE_SURE || node.role === 'status' || node.role === 'alert') &&
      !(later && tokensOf([later], later).some((it) => it.text.startsWith(text)))
    );
  };
  const gone = arrivals
    .filter(isOver)
    .filter(({ text }) => !/^(loading|saving|please wait)\b|(…|\.\.\.)$/i.test(text));
  if (gone.length === 0) return [];
  const present = new Set(tokensOf([root], root).map(({ text }) => text));
  return [...new Set(gone.map(({ text }) => text))]
    .filter((text) => !present.has(text))
    .slice(-MOST_TOLD)
    .map((text) => text.slice(0, MAX_MESSAGE));
}

/**
 * @param {Node} root
 * @param {boolean} isTold
 */
export function glimpsesOf(root, isTold) {
  if (!isTold) return { passed: [], restyled: [] };
  const glimpses = { passed: passedMessages(root), restyled: restylings() };
  [arrivals, restyled, redrawn] = [[], new Map(), new Map()];
  return glimpses;
}
