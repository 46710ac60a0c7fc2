// What each tool does with its target.

import { elementAt, focusedElement, oneLine, unshadowed } from '../dom/access.js';
import { TICKS } from '../dom/roles.js';
import { acceptEffects } from '../identity/promise.js';
import { current } from '../tree/model.js';
import { CLICK, check, find, handleOf, identityOfElement, ready, send, until, watchNumbers } from './aim.js';
import { choose } from './choose.js';
import { fieldMeantBy, senderOf, suggests, takerOfKeys, takesChoice, takesText } from './fields.js';
import { checkAgainst } from './foresee.js';
import { arm, disarm } from './guard.js';
import { Refusal } from './refusal.js';
import { selectorOf } from './selector.js';
import { slide } from './slide.js';

/**
 * @typedef {import('../tree/entry.js').ElementEntry} ElementEntry
 * @typedef {import('./aim.js').Aimed} Aimed
 * @typedef {import('./aim.js').Point} Point
 *
 * @typedef {object} Intent
 * @property {keyof typeof GESTURES} gesture
 * @property {number} [id] Without one, it is the element that has the focus.
 * @property {boolean} [isChecked]
 * @property {Point} [offset]
 * @property {{id: number, isChecked: boolean, offset?: Point}} [end]
 * @property {string} [text]
 * @property {string} [type] What the agent takes a field for.
 * @property {string[]} [values]
 * @property {number} [zoom]
 * @property {boolean} [onlyReads] A picture of something else does no harm.
 * @property {boolean} [isLast] False if another field follows.
 * @property {Point} [point] In place of an id.
 * @property {import('./foresee.js').Binding | null} [binding] What a policy was shown.
 * @property {boolean} [isExact] Whether Playwright is to name it, which is slow.
 *
 * @typedef {{did?: 'filled' | 'altered' | 'checked' | 'unchecked' | 'chosen' | 'moved' | 'ignored', value?: string}} Outcome
 * @typedef {(aimed: Aimed, intent: Intent) => import('./aim.js').Gesture<Outcome | void>} Way
 */

/**
 * @param {Aimed} aimed
 * @returns {Aimed}
 */
function fieldOf(aimed) {
  const field = fieldMeantBy(aimed.identity.entry);
  if (!field) return aimed;
  check(aimed);
  return { ...aimed, identity: identityOfElement(field) };
}

/**
 * Gives an element the focus. One that did not have it gets the caret at its end.
 * @param {ElementEntry} entry
 */
function focus(entry) {
  const { element, editable } = entry;
  const target = /** @type {HTMLInputElement | null} */ (takerOfKeys(entry));
  if (target && target === focusedElement()) return;
  target?.focus();
  if (editable) {
    getSelection()?.selectAllChildren(element);
    getSelection()?.collapseToEnd();
  } else if (typeof target?.selectionStart === 'number') {
    target.setSelectionRange(target.value.length, target.value.length);
  }
}

/** @type {Way} */
function* tick(aimed, { text = '' }) {
  const wanted = /^(true|on|yes|checked|1)$/i.test(text.trim());
  if (!wanted && !/^(false|off|no|unchecked|0|)$/i.test(text.trim()))
    throw new Refusal('unsuited', { remark: 'takes true or false' });
  const isRight = () => (aimed.identity.entry.states.includes('[checked]') === wanted ? true : undefined);
  check(aimed);
  if (!isRight() && !wanted && aimed.identity.entry.role === 'radio')
    throw new Refusal('unsuited', { remark: 'is cleared by choosing another radio button' });
  if (!isRight()) {
    yield* send(aimed, CLICK);
    acceptEffects('mutations');
  }
  const hasTaken = yield* until(() => (aimed.identity.entry.live ? isRight() : true), 300);
  return { did: !hasTaken ? 'ignored' : wanted ? 'checked' : 'unchecked' };
}

/** @type {Way} */
function* type(given, { text = '' }) {
  const aimed = fieldOf(given);
  const { entry } = aimed.identity;
  if (entry.role === 'slider') return { did: 'moved', value: yield* slide(aimed, text) };
  if (!takesText(entry)) {
    check(aimed);
    const advice =
      entry.tag === 'select' || /box$/.test(entry.role)
        ? 'browser_select_option'
        : 'browser_click, or type with caret=true';
    throw new Refusal('unsuited', {
      remark: `takes no text. Use ${TICKS.has(entry.role) ? 'browser_click' : advice}`,
    });
  }
  yield* send(aimed, { needs: { enabled: true, editable: true }, isText: true });
  const field = /** @type {HTMLInputElement} */ (aimed.identity.entry.element);
  aimed.identity.entry.typedInto = true;
  return {
    did:
      typeof field.value !== 'string' || field.type === 'password' || oneLine(field.value) === oneLine(text)
        ? 'filled'
        : 'altered',
  };
}

/** @type {Way} */
function* field(given, intent) {
  const aimed = fieldOf(given);
  const { entry } = aimed.identity;
  if (TICKS.has(entry.role)) return yield* tick(aimed, intent);
  if (takesChoice(entry, intent.type)) {
    yield* choose(aimed, [intent.text ?? '']);
    return { did: 'chosen' };
  }
  // A value that was given as a choice has not been checked for being a password.
  if (/^(checkbox|radio|combobox)$/.test(intent.type ?? '') && !suggests(entry))
    throw new Refusal('unsuited', { remark: `is no ${intent.type}` });
  return yield* type(aimed, intent);
}

/**
 * Sends the form of a field: by its own button, or else by Enter.
 * @type {Way}
 */
function* submit(given) {
  const aimed = fieldOf(given);
  const { form } = /** @type {HTMLInputElement} */ (aimed.identity.entry.element);
  const button = senderOf(form);
  if (!button && aimed.identity.entry.tag !== 'input')
    throw new Refusal('unsuited', { remark: 'is in a form with no submit button. Click what sends the form' });
  // It is pressed even so, since the browser then says what is wrong.
  const isHeldBack =
    form &&
    unshadowed(form).matches(':invalid:not([novalidate])') &&
    !button?.entry.dom.hasAttribute('formnovalidate');
  if (button) yield* send({ ...aimed, identity: button.identity }, CLICK);
  else yield* send(aimed, { needs: {}, instead: { key: 'Enter' }, prepare: focus });
  return { did: isHeldBack ? 'ignored' : undefined };
}

/** @satisfies {Record<string, Way>} */
const GESTURES = {
  click: (aimed, { offset }) =>
    send(aimed, { needs: { pointer: true, enabled: true, offset: offset ?? undefined } }),
  hover: (aimed, { offset }) => send(aimed, { needs: { pointer: true, offset }, isHarmless: true }),
  /** Upstream's tool has the point, so nothing may be scrolled. */
  *point({ identity, isForeseen }) {
    arm({ identity, area: [identity.entry.element], isChecked: false, isForeseen, input: 'press' });
    yield { nodes: [], isLast: true };
    if (disarm()) throw new Refusal('unforeseen');
  },
  *drag(aimed, intent) {
    const { offset, end } = intent;
    const identity = yield* find(end?.id ?? 0);
    const target = { identity, isChecked: Boolean(end?.isChecked), isForeseen: checkAgainst(intent, identity) };
    yield* send(aimed, {
      needs: { pointer: true, offset },
      *end() {
        try {
          return { identity: target.identity, ...(yield* ready(target, { pointer: true, offset: end?.offset })) };
        } catch (error) {
          throw error instanceof Refusal ? Object.assign(error, { isOfEnd: true }) : error;
        }
      },
    });
  },
  /** For a frame, before a press in it. */
  *reach(aimed) {
    yield* ready(aimed, { pointer: true });
  },
  type,
  field,
  submit,
  *caret(aimed) {
    yield* send(aimed, { needs: { enabled: true }, isText: true, prepare: focus });
    aimed.identity.entry.typedInto = true;
  },
  key: (aimed, { id }) => send(aimed, { needs: {}, prepare: id === undefined ? undefined : focus }),
  *select(aimed, { values = [] }) {
    yield* choose(fieldOf(aimed), values);
  },
  /** For a tool that does its own waiting, such as a script or a screenshot. */
  *name({ identity, isChecked, isForeseen }, { zoom, isExact, offset, onlyReads }) {
    check({ identity, isForeseen, isChecked: isChecked && !onlyReads });
    const selector = isExact ? undefined : selectorOf(identity.entry, current());
    yield { nodes: [{ id: handleOf(identity), selector, zoom, offset }], isLast: true };
  },
};

/**
 * What an intent without an id is about.
 * @param {Intent} intent
 */
export function implicitTarget({ gesture, point }) {
  const element = point ? elementAt(point) : focusedElement();
  if (!element && gesture === 'caret')
    throw new Refusal('unsuited', { remark: 'must be given, since nothing has the focus' });
  return identityOfElement(element ?? document.documentElement);
}

/**
 * @param {Intent} intent
 * @returns {import('./aim.js').Gesture<Outcome | void>}
 */
export function* perform(intent) {
  const identity = intent.id === undefined ? implicitTarget(intent) : yield* find(intent.id);
  /** @type {Way} */
  const way = GESTURES[intent.gesture];
  const aimed = { identity, isChecked: intent.isChecked ?? false, isForeseen: checkAgainst(intent, identity) };
  if (!intent.onlyReads) yield* watchNumbers(aimed);
  const outcome = yield* way(aimed, intent);
  if (intent.isLast === false) acceptEffects('styles');
  return outcome;
}
