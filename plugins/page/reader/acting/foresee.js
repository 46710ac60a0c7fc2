// What a gesture would act on: for a policy to judge beforehand, and for the input to be held to.

import { elementAt, focusedElement, oneLine, parentOf, unshadowed } from '../dom/access.js';
import { FIELDS, WIDGETS } from '../dom/roles.js';
import { isTicking } from '../identity/motion.js';
import { recordsAround } from '../identity/records.js';
import { regionOf, titlesAbove } from '../identity/subject.js';
import { tokensOf } from '../identity/tokens.js';
import { noteScrolledByUs } from '../screen.js';
import { entries, entryOf } from '../tree/entry.js';
import { idOf } from '../tree/lines.js';
import { current } from '../tree/model.js';
import { identityOfElement } from './aim.js';
import { labelChosenBy } from './choose.js';
import { fieldMeantBy, formSentBy, senderOf, takerOfKeys, takesChoice, takesText } from './fields.js';
import { spotOn } from './spot.js';

/**
 * @typedef {import('../tree/entry.js').ElementEntry} ElementEntry
 * @typedef {import('../tree/node.js').Node} Node
 * @typedef {import('./gestures.js').Intent} Intent
 *
 * @typedef {{enter: boolean, space: boolean, chord: boolean, access: string | null}} Keys Those of the call that can press something.
 * @typedef {{marks: string[], keys: Keys}} Binding
 * @typedef {(met?: Element | string) => boolean} Check Whether all that would be acted on now was foreseen. `met` is what lies under the pointer, or an option's label.
 */

const [MAX_TEXT_LENGTH, MOST_TEXTS, MOST_READ_NODES] = [200, 30, 2000];
const POINTS = new Set(['click', 'point', 'drag', 'name']);
/** What is pressed inside these cannot be seen from here. */
const OPAQUE = 'iframe, frame, embed, object';
/** Makes marks of this document differ from those of any other. */
const SALT = crypto.getRandomValues(new Uint32Array(1))[0];

/**
 * The controls that hear a press on an element: the nearest, and the button or link that it is a part of.
 * @param {Element} hit
 */
function controlsAt(hit) {
  /** @type {Element[]} */
  const found = [];
  for (let /** @type {Element | null} */ next = hit; next; next = parentOf(next)) {
    const { role = '', node } = entries.get(next) ?? {};
    const labelled = next instanceof HTMLLabelElement && next.control;
    const isWidget = WIDGETS.has(role) || unshadowed(next).matches(`button, a[href], summary, ${OPAQUE}`);
    if (labelled || isWidget) return [...found, labelled || next];
    if (node?.isControl && found.length === 0) found.push(next);
  }
  return found;
}

/**
 * What the browser does on Enter in a field: it presses the form's first submit button, even a hidden one.
 * @param {Element} field
 */
function submittedFrom(field) {
  const { form } = /** @type {HTMLInputElement} */ (field);
  const all = form
    ? /** @type {ParentNode} */ (unshadowed(form).getRootNode()).querySelectorAll('button, input')
    : [];
  return form ? [[...all].find((it) => formSentBy(it) === form) ?? form] : [];
}

/** @type {(element: Element, keys: Keys) => Element[]} */
function pressedByKeys(element, { enter, space, chord, access }) {
  const entry = entryOf(element);
  const byAccessKey = access ? [...document.querySelectorAll(`[accesskey="${CSS.escape(access)}" i]`)] : [];
  const submits = enter && (entry.tag === 'textarea' ? chord : FIELDS.has(entry.role) || takesText(entry));
  const active = unshadowed(element).getAttribute('aria-activedescendant');
  const option = (enter || space) && active ? document.getElementById(active) : null;
  return [...byAccessKey, ...(submits ? submittedFrom(element) : []), ...(option ? [option] : [])];
}

/** @type {(gesture: Intent['gesture'], keys: Keys, entry: ElementEntry, hit?: Element) => Element[]} */
function elementsOf(gesture, keys, entry, hit) {
  const byKeys = gesture === 'key' || gesture === 'caret';
  const other = byKeys ? (takerOfKeys(entry) ?? focusedElement()) : !POINTS.has(gesture) && fieldMeantBy(entry);
  const target = other || entry.element;
  const button = gesture === 'submit' && senderOf(/** @type {HTMLInputElement} */ (target).form);
  const isBlank = [document.documentElement, document.body].includes(/** @type {HTMLElement} */ (entry.element));
  let pressed = isBlank && byKeys ? [] : [target];
  if (gesture === 'submit') pressed = button ? [button.entry.element] : submittedFrom(target);
  else if (POINTS.has(gesture)) pressed.push(...controlsAt(hit ?? target), ...controlsAt(target));
  const isActivated = POINTS.has(gesture) || gesture === 'submit' || keys.enter || keys.space;
  const further = gesture === 'submit' ? [] : pressedByKeys(target, keys);
  const forms = [...(isActivated ? pressed : []), ...further].flatMap((it) => formSentBy(it) ?? []);
  return [...new Set([...pressed, ...further, ...forms])];
}

/** @param {import('../identity/tokens.js').Token[]} tokens What a field holds may be a password. */
const textsOf = (tokens) =>
  tokens
    .filter((token) => token.kind !== 'value' && token.kind !== 'state' && !isTicking(token))
    .slice(0, MOST_TEXTS)
    .map(({ text }) => oneLine(text).slice(0, MAX_TEXT_LENGTH));

/** @param {Node} node */
const textsIn = (node) => (node.size > MOST_READ_NODES ? [node.name] : textsOf(tokensOf([node], node)));

/** @param {Element} element */
function addressOf(element) {
  const dom = unshadowed(element);
  const resolved = (/** @type {string} */ written) => URL.parse(written, document.baseURI)?.href ?? written;
  const [href, action] = ['href', 'formaction'].map((name) => dom.getAttribute(name));
  if (!(element instanceof HTMLFormElement))
    return (href ?? action) === null ? '' : resolved(href ?? action ?? '');
  return `${(dom.getAttribute('method') ?? 'GET').toUpperCase()} ${resolved(dom.getAttribute('action') ?? '')}`;
}

/** @param {Element} element */
function describe(element) {
  const entry = entryOf(element);
  const { node, dom } = entry;
  const shownAs = node?.role || entry.role || 'generic';
  // A hidden submit button has no role, and Enter still presses it.
  const known = shownAs === 'generic' && formSentBy(element) ? 'button' : shownAs;
  const role = element instanceof HTMLFormElement ? 'form' : known;
  const isButton = element instanceof HTMLInputElement && /^(submit|button|reset|image)$/.test(element.type);
  const holdsValue = !isButton && (role === 'form' || FIELDS.has(role) || takesText(entry) || entry.size > 50);
  const shown = isButton ? element.value || element.alt : holdsValue ? '' : (dom.textContent ?? '');
  const text = oneLine(shown).slice(0, MAX_TEXT_LENGTH);
  const name = node?.name || dom.getAttribute('aria-label') || text;
  const address = addressOf(element);
  return {
    role,
    name,
    text,
    address,
    mark: markOf(`${idOf(identityOfElement(element))} ${role} ${name} ${text} ${address}`),
  };
}

/** @param {string} text */
function markOf(text) {
  let hash = SALT;
  for (const letter of text) hash = Math.imul(hash ^ letter.charCodeAt(0), 16777619);
  return (hash >>> 0).toString(36);
}

/** @param {string} label */
const markOfOption = (label) => markOf(`option ${oneLine(label).toLowerCase()}`);

/** @param {Element} element */
function surroundingsOf(element) {
  const nearest = entryOf(element).nearestNode();
  const path = current().pathTo((node) => node === nearest) ?? [current()];
  const record = recordsAround(path).at(0)?.record;
  const region = regionOf(path);
  const tokens = record?.tokens ?? [
    ...titlesAbove(path),
    ...(region.size > MOST_READ_NODES ? [] : tokensOf([region], region)),
  ];
  const about = [...new Set(textsOf(tokens.filter(({ kind }) => kind === 'data' || kind === 'title')))];
  const outer = path.slice(1).filter((node) => node.role !== 'generic' && node.entry.element !== element);
  return {
    subject: about.join(' ').slice(0, MAX_TEXT_LENGTH),
    within: [
      ...outer.reverse().map((node) => ({ role: node.role, texts: textsIn(node) })),
      { role: '', texts: [...textsOf(titlesAbove(path)), ...textsOf(record?.tokens ?? [])] },
    ],
  };
}

/** @type {(intent: Intent, entry: ElementEntry) => Element | undefined} */
function hitBy({ gesture, offset }, entry) {
  if (!POINTS.has(gesture) || gesture === 'point') return undefined;
  const spot = spotOn(entry, offset ?? undefined);
  noteScrolledByUs(entry);
  return ('point' in spot && elementAt(spot.point)) || undefined;
}

/** @type {(intent: Intent, keys: Keys, entry: ElementEntry) => {is_complete: boolean, elements: object[]}} */
export function foresee(intent, keys, entry) {
  const found = elementsOf(intent.gesture, keys, entry, hitBy(intent, entry));
  const elements = found.map((element) => ({ ...describe(element), ...surroundingsOf(element) }));
  const field = entryOf(found[0] ?? entry.element);
  const values =
    intent.gesture === 'field' && takesChoice(field, intent.type) ? [intent.text ?? ''] : intent.values;
  const labels = (values ?? []).map((value) => labelChosenBy(field, value));
  const options = labels.map((name) => ({
    ...elements[0],
    role: 'option',
    name,
    text: name,
    mark: markOfOption(name),
  }));
  return { is_complete: !found.some((it) => unshadowed(it).matches(OPAQUE)), elements: [...elements, ...options] };
}

/** @type {(intent: Intent, identity: import('../tree/entry.js').Identity) => Check | undefined} */
export function checkAgainst({ gesture, binding }, identity) {
  if (!binding || gesture === 'reach') return undefined;
  const marksOf = (/** @type {Element | string | undefined} */ met) =>
    typeof met === 'string'
      ? [markOfOption(met)]
      : elementsOf(gesture, binding.keys, identity.entry, met).map((it) => describe(it).mark);
  return (met) => marksOf(met).every((mark) => binding.marks.includes(mark));
}
