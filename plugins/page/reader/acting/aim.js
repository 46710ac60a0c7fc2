// The parts that every gesture is made of: finding the target, waiting until it is ready, and one guarded input.
//
// A gesture is a generator. It yields what the plugin is to do next, and goes on when that is done.

import { focusedElement, holds, parentOf } from '../dom/access.js';
import { hasTickedAgain } from '../identity/motion.js';
import { acceptEffects, catchUp, isBroken, noteActionIn, pathOf, wasHealedUnseen } from '../identity/promise.js';
import { recordsAround } from '../identity/records.js';
import { noteScrolledByUs } from '../screen.js';
import { Identity, entries, entryOf } from '../tree/entry.js';
import { idOf } from '../tree/lines.js';
import { current } from '../tree/model.js';
import { scrollBackTo } from './gather.js';
import { arm, disarm } from './guard.js';
import { Refusal } from './refusal.js';
import { cssOf, selectorOf } from './selector.js';
import { cornerOf, spotOn } from './spot.js';

/**
 * @typedef {import('../tree/entry.js').ElementEntry} ElementEntry
 * @typedef {import('./spot.js').Point} Point
 * @typedef {{pause: number} | {nodes: object[], isLast: boolean, healed?: boolean}} Step `nodes` become the targets of upstream's tool.
 * @typedef {{identity: Identity, isChecked: boolean, isForeseen?: import('./foresee.js').Check}} Aimed
 * @typedef {{id: number, offset?: Point, point?: Point}} Place
 * @typedef {{place: Place, area: Element[]}} Ready
 */

/** @template T @typedef {Generator<Step, T, void>} Gesture */

/** A person would try again for about this long before looking for the reason. */
const PATIENCE_MS = 1200;
/** A cover that offers nothing to press can only be waited out. */
const PATIENCE_WITH_BLANK_COVER_MS = 5000;
/** For a movement that has an end. */
const MOVING_MS = 5000;
/** A number that rests for the first of these is no fast counter, and any has shown itself by the second. */
const [TICK_GAP_MS, TICK_WATCH_MS] = [450, 2500];
const MOST_TRIES = 4;
const MOST_COVER_CONTROLS = 6;
/** On a larger page, styles are checked after the action alone. */
const MOST_CHECKED_ELEMENTS = 8000;

/** @type {Map<number, Identity>} What upstream's tool is about to ask for, some of which has no node. */
const handles = new Map();

/** Whether any input of the gesture under way has reached the page. */
export const progress = { hasActed: false };

/** @param {number} id */
export function identityOf(id) {
  return (
    handles.get(id) ??
    current()
      .pathTo((node) => node.identity.id === id)
      ?.at(-1)?.identity
  );
}

/** @param {Element} element */
export function identityOfElement(element) {
  const entry = entryOf(element);
  return (entry.identity ??= new Identity(entry));
}

/** @param {Identity} identity */
export function handleOf(identity) {
  if (handles.size > 100) handles.clear();
  handles.set(idOf(identity), identity);
  return identity.id;
}

/** The page as it is now. */
export function lookFirst() {
  return catchUp(current().entry.size > MOST_CHECKED_ELEMENTS ? 'mutations' : 'styles');
}

/**
 * Refuses unless the control is there, and about what the agent was last told.
 * @param {Aimed} aimed
 */
export function check({ identity, isChecked, isForeseen }) {
  const { entry } = identity;
  const path = entry.identity === identity && entry.live ? pathOf(current(), identity) : undefined;
  if (isChecked ? !path : !entry.element.isConnected) throw new Refusal('gone');
  if (path && isChecked && isBroken(identity, identity.refusals > 0 ? hasTickedAgain : undefined)) {
    const isHopeless = ++identity.refusals > 1 && recordsAround(path).length === 0;
    throw new Refusal('changed', isHopeless ? { selector: cssOf(entry.dom) } : {});
  }
  if (isForeseen && !progress.hasActed && !isForeseen()) throw new Refusal('unforeseen');
}

/**
 * Where only numbers have changed in a subject, gives them the time to be seen ticking.
 * @param {Aimed} aimed
 * @returns {Gesture<void>}
 */
export function* watchNumbers({ identity, isChecked }) {
  const isDownToNumbers = () => isBroken(identity) && !isBroken(identity, ({ text }) => /\d/.test(text));
  const began = performance.now();
  for (let [tree, changedAt] = [current(), began]; isChecked && isDownToNumbers();) {
    if (performance.now() > Math.min(changedAt + TICK_GAP_MS, began + TICK_WATCH_MS)) return;
    yield { pause: 50 };
    const before = tree;
    tree = catchUp('mutations');
    if (tree !== before) changedAt = performance.now();
  }
}

/**
 * A row that was gathered from a long list has to be scrolled back into the document.
 * @param {number} id
 * @returns {Gesture<Identity>}
 */
export function* find(id) {
  let identity = identityOf(id);
  if (identity?.entry.node?.identity !== identity || !identity) identity = (yield* scrollBackTo(id)) ?? identity;
  if (!identity) throw new Refusal('gone');
  return identity;
}

/**
 * The whole of what a covering element is a part of, and the controls that might get rid of it.
 * @param {Element} hit
 * @param {Element} target
 */
function describeCover(hit, target) {
  let [outer, top] = [hit, hit];
  for (let /** @type {Element | null} */ next = hit; next && !holds(next, target); next = parentOf(next)) {
    outer = next;
    if (entries.get(next)?.look.position !== 'static') top = next;
  }
  const nodesOf = (/** @type {Element} */ element) =>
    entries.get(element)?.pieces.filter((piece) => typeof piece !== 'string') ?? [];
  const controlsIn = (/** @type {import('../tree/node.js').Node[]} */ nodes) =>
    nodes.flatMap((node) => node.all((it) => it.isControl && !it.has('unseen') && it.entry.element !== target));
  let nodes = holds(top, target) ? [] : nodesOf(top);
  // A backdrop is blank, and what it is the backdrop of stands beside it.
  if (controlsIn(nodes).every((node) => node.namedBy === 'guess')) {
    const floats = (/** @type {import('../tree/node.js').Node} */ node) =>
      node.holdsControl &&
      !node.has('unseen') &&
      !holds(node.entry.element, target) &&
      (/dialog|tooltip/.test(node.role) ||
        node.entry.look.position === 'fixed' ||
        holds(outer, node.entry.element));
    const onTop = current()
      .all(floats)
      .filter((node) => 'point' in spotWithoutScrolling(node.entry));
    if (onTop.length > 0) nodes = [onTop.find(({ role }) => role.endsWith('dialog')) ?? onTop[0]];
  }
  const named = nodes.flatMap((node) => node.all(({ role }) => role.endsWith('dialog')))[0] ?? nodes[0];
  const controls = controlsIn(nodes).toSorted(
    (one, other) => Number(other.role === 'button') - Number(one.role === 'button'),
  );
  return {
    by: named && idOf(named.identity),
    controls: controls.slice(0, MOST_COVER_CONTROLS).map(({ identity }) => idOf(identity)),
  };
}

/** @param {ElementEntry} entry */
function spotWithoutScrolling({ dom, element }) {
  const { left, top, width, height } = dom.getBoundingClientRect();
  const point = { x: left + width / 2, y: top + height / 2 };
  return holds(element, document.elementFromPoint(point.x, point.y)) || element.getRootNode() !== document
    ? { point }
    : {};
}

/** @param {ElementEntry} entry */
function isMoving({ element }) {
  const moves = (/** @type {Animation} */ animation) => {
    const { target } = /** @type {KeyframeEffect} */ (animation.effect);
    const property = /** @type {CSSTransition} */ (animation).transitionProperty;
    const isEndless = animation.effect?.getTiming().iterations === Infinity;
    return (
      animation.playState === 'running' &&
      !isEndless &&
      !/color|shadow|opacity|background/.test(property) &&
      target &&
      holds(target, element)
    );
  };
  return document.getAnimations().some(moves);
}

/**
 * @param {ElementEntry} entry
 * @param {Element} element
 * @param {Point} point
 * @returns {Place}
 */
function placeOf(entry, element, point) {
  const corner = cornerOf(element);
  const id = handleOf(element === entry.element && entry.identity ? entry.identity : identityOfElement(element));
  // A pinch would shift the point, and Playwright works that out.
  const isDirect = (visualViewport?.scale ?? 1) === 1 && !visualViewport?.offsetLeft && !visualViewport?.offsetTop;
  return {
    id,
    offset: { x: point.x - corner.x, y: point.y - corner.y },
    point: isDirect ? { x: point.x, y: point.y } : undefined,
  };
}

/**
 * @typedef {object} Needs
 * @property {boolean} [pointer] It must be under the pointer.
 * @property {boolean} [enabled]
 * @property {boolean} [editable]
 * @property {Point} [offset]
 */

/**
 * @param {ElementEntry} entry
 * @param {Needs} needs
 * @returns {Ready | Refusal}
 */
function attempt(entry, { pointer, enabled, editable, offset }) {
  const { dom, element } = entry;
  if (enabled && (entry.states.includes('[disabled]') || dom.closest('button:disabled')))
    return new Refusal('disabled');
  if (editable && (dom.hasAttribute('readonly') || dom.getAttribute('aria-readonly') === 'true'))
    return new Refusal('read-only');
  if (!entry.look.shown || !entry.look.visible) return new Refusal('hidden');
  const modal = pointer ? null : document.querySelector('dialog:modal');
  if (modal && !holds(modal, element)) return new Refusal('covered', describeCover(modal, element));
  if (!pointer) {
    dom.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
    return {
      place: { id: handleOf(identityOfElement(element)) },
      area: [
        element,
        .../** @type {Element[]} */ ([/** @type {HTMLLabelElement} */ (dom).control].filter(Boolean)),
      ],
    };
  }
  const { width, height } = dom.getBoundingClientRect();
  if (offset && (offset.x < 0 || offset.y < 0 || offset.x > width || offset.y > height))
    throw new Refusal('unsuited', {
      remark: `is ${Math.round(width)} by ${Math.round(height)} pixels, so the offset is outside it`,
    });
  const spot = spotOn(entry, offset);
  if ('point' in spot) return { place: placeOf(entry, spot.element, spot.point), area: [element, spot.element] };
  return spot.cover ? new Refusal('covered', describeCover(spot.cover, element)) : new Refusal('hidden');
}

/**
 * Waits until an input can go to a control. The page must have just been looked at.
 * @param {Aimed} aimed
 * @param {Needs} needs
 * @returns {Gesture<Ready>}
 */
export function* ready(aimed, needs) {
  const began = performance.now();
  for (;;) {
    yield* watchNumbers(aimed);
    check(aimed);
    const { entry } = aimed.identity;
    const waited = performance.now() - began;
    const found = attempt(entry, needs);
    noteScrolledByUs(entry);
    if (!(found instanceof Refusal) && !(needs.pointer && waited < MOVING_MS && isMoving(entry))) return found;
    const isBlank = found instanceof Refusal && found.reason === 'covered' && !found.details.controls?.length;
    if (found instanceof Refusal && waited > (isBlank ? PATIENCE_WITH_BLANK_COVER_MS : PATIENCE_MS)) throw found;
    yield { pause: Math.min(100, 15 + Math.round(waited / 4)) };
    lookFirst();
  }
}

/**
 * @typedef {object} Input
 * @property {Needs} needs
 * @property {object} [instead] For Playwright's side: see `nodes.js` there.
 * @property {boolean} [isLast] Whether the gesture ends with it, so that all its effects are waited for.
 * @property {boolean} [isText] Whether it is text for the focus.
 * @property {boolean} [isHarmless] Moving the pointer needs no guard.
 * @property {(entry: ElementEntry) => void} [prepare]
 * @property {() => Gesture<{identity: Identity, place: Place}>} [end] For a drag.
 */

/** @type {Input} */
export const CLICK = { needs: { pointer: true, enabled: true }, instead: { click: true } };

/**
 * One input, tried again for as long as the guard stops it with the promise intact.
 * @param {Aimed} aimed
 * @param {Input} input
 * @returns {Gesture<void>}
 */
export function* send(aimed, { needs, instead, isLast = true, isText, isHarmless, prepare, end }) {
  const { identity, isChecked } = aimed;
  for (let tries = 1; ; tries++) {
    let { place, area } = yield* ready(aimed, needs);
    const ending = end && (yield* end());
    if (ending) {
      // If both do not fit on the screen, Playwright scrolls from one to the other.
      const before = JSON.stringify([scrollX, scrollY, ending.identity.entry.dom.getBoundingClientRect()]);
      ({ place, area } = yield* ready(aimed, needs));
      if (before !== JSON.stringify([scrollX, scrollY, ending.identity.entry.dom.getBoundingClientRect()]))
        ending.place.point = undefined;
    }
    const [{ element }, focusedBefore] = [identity.entry, focusedElement()];
    prepare?.(identity.entry);
    const focused = needs.pointer ? null : focusedElement();
    if (prepare && focused) area = [...area, focused];
    if (!isHarmless)
      arm({
        identity,
        area,
        isText,
        isChecked,
        isForeseen: progress.hasActed ? undefined : aimed.isForeseen,
        input: needs.pointer ? 'press' : 'keys',
        end: ending?.identity,
      });
    const selector = selectorOf(identity.entry, current());
    const dragging = ending && instead && { drag: ending.place };
    const nodes = [{ ...place, selector, instead: dragging ?? instead }];
    if (ending && !instead)
      nodes.push({ ...ending.place, selector: selectorOf(ending.identity.entry, current()), instead });
    // A page may draw a field anew when it gets the focus, in a microtask, and Playwright would wait for the old.
    if (prepare && focused !== focusedBefore) yield { pause: 0 };
    const isThere = !prepare || element.isConnected;
    if (isThere) yield { nodes, isLast, healed: isChecked && wasHealedUnseen(identity) };

    const stop = disarm() ?? (isThere ? undefined : 'missed');
    progress.hasActed ||= !stop || stop === 'interrupted';
    if (!stop) {
      noteActionIn(identity.entry);
      identity.refusals = 0;
      // The look that follows the last one takes in its effects.
      return void (isLast || acceptEffects('styles'));
    }
    lookFirst();
    if (stop === 'interrupted') throw new Refusal('changed', { remark: 'interrupted' });
    if (tries >= MOST_TRIES) throw (check(aimed), new Refusal('missed'));
    if (stop === 'missed') yield { pause: 30 * tries };
    lookFirst();
  }
}

/**
 * Gives the page time until something is so.
 * @template T
 * @param {() => T | undefined} found
 * @returns {Gesture<T | undefined>}
 */
export function* until(found, patienceMs = PATIENCE_MS) {
  const began = performance.now();
  for (let result; ;) {
    if ((result = found()) !== undefined || performance.now() - began > patienceMs) return result;
    yield { pause: 40 };
    acceptEffects('styles');
  }
}
