// The reader: the script that `page` runs in each frame. docs/reader.md says how it works.

import { handleOf, identityOf, identityOfElement, lookFirst, progress } from './acting/aim.js';
import { foresee } from './acting/foresee.js';
import { beginGathering, gatherMore, withGathered } from './acting/gather.js';
import { implicitTarget, perform } from './acting/gestures.js';
import { disarm } from './acting/guard.js';
import { drawLabels, removeLabels } from './acting/labels.js';
import { Refusal } from './acting/refusal.js';
import { scroll } from './acting/scroll.js';
import { focusedElement, oneLine } from './dom/access.js';
import { isStirred } from './identity/stillness.js';
import { glimpsesOf, noteInput } from './glimpses.js';
import { acceptEffects, catchUp, noteTold } from './identity/promise.js';
import { screenOf } from './screen.js';
import { entryOf } from './tree/entry.js';
import { editsBetween, highestId, idOf } from './tree/lines.js';
import { frames } from './tree/model.js';
import { shownText } from './tree/shown-text.js';
import { dispose, wake, watch } from './watch.js';

/**
 * @typedef {import('./tree/node.js').Node} Node
 *
 * @typedef {object} Services What the host gives a page script.
 * @property {number} frame
 * @property {string} probeKey
 * @property {(owner: Element) => number | undefined} frameOf
 * @property {(node: object) => string} target
 *
 * @typedef {object} Reading
 * @property {string} [instance] The reader that the plugin last heard from in this frame.
 * @property {number} [version] That of the text which the plugin has.
 * @property {boolean} isEffect Whether what has changed is the effect of the agent's own call.
 * @property {boolean} isTold Whether the agent will be told of it.
 * @property {number | null} [maxAgeMs] Everything is read again if that was last done longer ago.
 * @property {boolean} [boxes]
 * @property {boolean} [gathered]
 */

/** Tells this reader from that of any other document. */
const instance = crypto.getRandomValues(new Uint32Array(2)).join('-');

/** @type {Node | undefined} What the plugin has, at `version`. */
let sent;
let version = 0;
let lastWholeRead = -Infinity;
/** @type {Element | undefined} What the agent has asked to scroll since the last look. */
let scrolled;
/** @type {ReturnType<typeof perform> | undefined} */
let gesture;

/**
 * @param {Reading} reading
 * @param {Services} services
 */
function read({ isEffect, isTold, maxAgeMs, boxes = false, gathered, ...known }, { frameOf }) {
  disarm();
  gesture = undefined;
  const isWhole = version === 0 || performance.now() - lastWholeRead >= (maxAgeMs ?? Infinity);
  if (isWhole) lastWholeRead = performance.now();
  const live = (isEffect ? acceptEffects : catchUp)(isWhole ? 'everything' : 'styles');
  const { root, list } = (gathered ? withGathered(live) : undefined) ?? { root: live, list: undefined };
  const base = known.instance === instance && known.version === version && !boxes ? sent : undefined;
  const edits = editsBetween(base, root, boxes);
  if (base !== root) version++;
  sent = boxes ? undefined : root;
  if (isTold) noteTold(highestId());
  const screen = { ...screenOf(live, isTold, scrolled), ...glimpsesOf(live, isTold) };
  scrolled = undefined;
  const owners = [...frames].flatMap(({ node, element }) =>
    node?.identity.id ? [{ id: node.identity.id, frame: frameOf(element) }] : [],
  );
  const isPdf = document.contentType === 'application/pdf';
  return {
    instance,
    version,
    edits,
    highest_id: highestId(),
    frames: owners,
    screen,
    is_whole: isWhole,
    is_pdf: isPdf,
    list: list?.identity.id,
  };
}

/**
 * What the plugin is to do next for the gesture under way.
 * @param {Services} services
 */
function step({ target }) {
  // The input has led to another document, whose reader knows nothing of it.
  if (!gesture) return { done: {} };
  try {
    const { done, value } = gesture.next();
    if (done) gesture = undefined;
    if (done) return { done: value ?? {} };
    return 'pause' in value
      ? value
      : { input: { targets: value.nodes.map(target), is_last: value.isLast, healed: value.healed } };
  } catch (error) {
    gesture = undefined;
    disarm();
    if (!(error instanceof Refusal)) throw error;
    return {
      refused: {
        reason: error.reason,
        ...error.details,
        is_of_end: 'isOfEnd' in error,
        has_acted: progress.hasActed,
      },
    };
  }
}

/**
 * The entry of an id that the plugin has from this reader.
 * @param {{instance?: string, id?: number}} node
 */
function entryFor({ instance: theirs, id }) {
  const identity = theirs === instance && id ? identityOf(id) : undefined;
  return identity?.entry.identity === identity ? identity?.entry : undefined;
}

/** @param {Services} services */
export function create(services) {
  watch(services.probeKey);
  /** For a question that is put to every frame. */
  const withChildren = (/** @type {unknown} */ answer) => ({
    answer: answer ?? null,
    children: [...frames].flatMap(({ node, element }) => (node && services.frameOf(element)) ?? []),
  });
  /** @type {Record<string, (argument: any, element: Element) => unknown>} */
  const methods = {
    read: (reading) => read(reading, services),

    /** Notes what has happened before or after a call that no look follows. */
    mark: ({ isEffect }) => withChildren(void (isEffect ? acceptEffects : catchUp)('mutations')),

    begin(/** @type {import('./acting/gestures.js').Intent & {instance?: string}} */ intent) {
      disarm();
      if (intent.id !== undefined && intent.instance !== instance) return { refused: { reason: 'gone' } };
      if (version === 0) catchUp('everything');
      else lookFirst();
      noteInput();
      progress.hasActed = false;
      gesture = perform(intent);
      return step(services);
    },
    /** What that intent would act on. There is no answer if its target is gone. */
    foresee(
      /** @type {import('./acting/gestures.js').Intent & {instance?: string, keys: import('./acting/foresee.js').Keys}} */ intent,
    ) {
      if (version === 0) catchUp('everything');
      else lookFirst();
      if (intent.id === undefined && intent.gesture === 'caret' && !focusedElement()) return null;
      const entry = intent.id === undefined ? implicitTarget(intent).entry : entryFor(intent);
      return entry?.element.isConnected ? foresee(intent, intent.keys, entry) : null;
    },
    step: () => step(services),
    cancel: () => void (disarm(), (gesture = undefined)),
    focus: () => (
      catchUp('mutations'),
      withChildren(focusedElement() && document.hasFocus() ? services.frame : null)
    ),

    /** The id of an element that a selector has found, and that of the node which shows it. */
    identify(_argument, element) {
      catchUp('mutations');
      const entry = entryOf(element);
      const inner = entry.pieces.filter((piece) => typeof piece !== 'string');
      const shown = entry.live && entry.look.shown ? (inner.length === 1 ? inner[0] : entry.nearestNode()) : null;
      return { instance, id: handleOf(identityOfElement(element)), node: shown && idOf(shown.identity) };
    },

    /** A target for another plugin to ask the browser about. */
    target(node) {
      catchUp('mutations');
      const identity = entryFor(node)?.identity;
      return identity ? services.target({ id: handleOf(identity) }) : null;
    },

    scroll({ direction, screens, limit, ...node }) {
      catchUp('styles');
      const entry = entryFor(node);
      if (node.id !== undefined && !entry?.live) return false;
      noteInput();
      if (limit) beginGathering(entry, limit);
      else if (direction || !entry || entry.look.scrollsY || entry.size > 50)
        scrolled = scroll(entry, direction ?? 'down', screens);
      else entry.dom.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
      return true;
    },
    gather: gatherMore,

    shows({ texts, wantsQuiet }) {
      const root = acceptEffects('styles');
      const shown = texts.map(
        (/** @type {string} */ text) => text !== '' && shownText(root).includes(oneLine(text).toLowerCase()),
      );
      return withChildren({ shown, is_stirred: wantsQuiet && isStirred(root) });
    },

    label: ({ runs, isWholePage }) => withChildren(drawLabels(runs, isWholePage)),
    unlabel: () => withChildren(removeLabels()),
  };
  const awake = Object.entries(methods).map(([name, method]) => [
    name,
    (/** @type {unknown} */ argument, /** @type {Element} */ element) => (wake(), method(argument, element)),
  ]);
  return {
    ...Object.fromEntries(awake),
    element: (/** @type {number} */ id) => entryFor({ instance, id })?.element,
    dispose,
  };
}
