// Chooses from a list as a person would: a native one, an ARIA listbox, or a combobox that has to be opened.

import { holds, listedIn, oneLine } from '../dom/access.js';
import { entries } from '../tree/entry.js';
import { current } from '../tree/model.js';
import { CLICK, send, until } from './aim.js';
import { Refusal } from './refusal.js';

/**
 * @typedef {import('../tree/node.js').Node} Node
 * @typedef {import('./aim.js').Aimed} Aimed
 */

const OPTIONS = /^(option|menuitem|menuitemradio|menuitemcheckbox|treeitem)$/;
const MOST_CHOICES = 15;
const SEARCH_PATIENCE_MS = 2500;

/** @type {(node: Node) => string} */
const labelOf = (node) =>
  node.name ||
  oneLine(node.children.map((child) => (typeof child === 'string' ? child : labelOf(child))).join(' '));

/**
 * The only one that reads so: exactly, or else in any case, or else in its first line or part.
 * @template T
 * @param {T[]} all
 * @param {string} wanted
 * @param {(option: T) => string[]} namesOf
 */
function pick(all, wanted, namesOf) {
  const lower = oneLine(wanted).toLowerCase();
  const exact = all.find((option) => namesOf(option).slice(0, 2).includes(wanted));
  const loose = all.filter((option) => namesOf(option).some((name) => oneLine(name).toLowerCase() === lower));
  return exact ?? (loose.length === 1 ? loose[0] : undefined);
}

/** @param {HTMLOptionElement} option */
const nativeNamesOf = (option) => [option.value, oneLine(option.label)];

/** @param {Node} node */
function namesOf(node) {
  const [first] = node.entry.children().filter((part) => part.spoken.trim());
  const names = [labelOf(node), node.entry.dom.getAttribute('data-value') ?? '', oneLine(first?.spoken ?? '')];
  return names.map((name) => name || '\0');
}

/**
 * The label of the option that a value would choose. In a list that is not open yet, that can only be guessed.
 * @type {(entry: import('../tree/entry.js').ElementEntry, value: string) => string}
 */
export function labelChosenBy(entry, value) {
  if (entry.element instanceof HTMLSelectElement)
    return pick([...entry.element.options], value, nativeNamesOf)?.label ?? value;
  const option = pick(optionsOf(entry), value, namesOf);
  return option ? labelOf(option) : value;
}

/** @type {(aimed: Aimed, label: string) => void} */
function checkChoice({ isForeseen }, label) {
  if (isForeseen && !isForeseen(label)) throw new Refusal('unforeseen');
}

/**
 * @param {Aimed} aimed
 * @param {string[]} values
 * @returns {import('./aim.js').Gesture<void>}
 */
function* chooseNative(aimed, values) {
  const options = () => [.../** @type {HTMLSelectElement} */ (aimed.identity.entry.element).options];
  const chosen = yield* until(() => {
    const found = values.map((value) => pick(options(), value, nativeNamesOf));
    return found.every((option) => option !== undefined) ? found : undefined;
  });
  if (!chosen)
    throw new Refusal('no-option', {
      choices: options()
        .slice(0, MOST_CHOICES)
        .map(({ label }) => label),
    });
  if (chosen.some((option) => option.matches(':disabled')) && !aimed.identity.entry.dom.matches(':disabled'))
    throw new Refusal('disabled', { remark: 'option' });
  for (const { label } of chosen) checkChoice(aimed, label);
  yield* send(aimed, { needs: { enabled: true }, instead: { choose: chosen.map(({ index }) => index) } });
}

/**
 * The options that belong to a control: those in it, in what it names, or else those that opening it brought.
 * @param {import('../tree/entry.js').ElementEntry} entry
 * @param {Set<unknown>} [earlier] The identities that were there before it was opened.
 */
function optionsOf(entry, earlier) {
  const named = [entry, ...entry.children()].flatMap(({ dom }) =>
    ['aria-controls', 'aria-owns'].flatMap((it) => listedIn(dom, it)),
  );
  const seen = current().all((node) => !node.has('unseen') && !node.entry.parent?.holdsUndrawn);
  const options = seen.filter(({ role }) => OPTIONS.test(role));
  const own = options.filter((node) =>
    [entry.element, ...named].some((element) => holds(element, node.entry.element)),
  );
  if (own.length > 0 || !earlier) return own;
  const fresh = seen.filter((node) => !earlier.has(node.identity));
  const marked = fresh.filter(({ role }) => OPTIONS.test(role));
  return marked.length > 0
    ? marked
    : fresh.filter((node) => (node.isControl || node.role === 'listitem') && !node.holdsControl);
}

/**
 * @param {Aimed} aimed
 * @param {string} value
 * @param {boolean} isLast
 * @returns {import('./aim.js').Gesture<void>}
 */
function* chooseOne(aimed, value, isLast) {
  const { entry } = aimed.identity;
  const isOpen = optionsOf(aimed.identity.entry).length > 0;
  const earlier = isOpen
    ? undefined
    : new Set(
        current()
          .all((node) => !node.has('unseen'))
          .map(({ identity }) => identity),
      );
  const found = () => pick(optionsOf(aimed.identity.entry, earlier), value, namesOf);
  if (!isOpen) yield* send(aimed, { ...CLICK, isLast: false });
  const input = [entry.dom, ...entry.dom.querySelectorAll('input')].find((it) =>
    it.matches('input:not([readonly], [type=hidden], [aria-hidden=true])'),
  );
  let option = yield* until(found, input ? 150 : undefined);
  let offered = optionsOf(aimed.identity.entry, earlier);
  const field = input && entries.get(input)?.identity;
  if (!option && field) {
    const typing = { needs: {}, instead: { fill: value }, isText: true, isLast: false };
    yield* send({ identity: field, isChecked: false }, typing);
    option = yield* until(found, SEARCH_PATIENCE_MS);
    offered = [...optionsOf(aimed.identity.entry, earlier), ...offered];
  }
  if (!option) {
    const choices = [...new Set(offered.map(labelOf))].slice(0, MOST_CHOICES);
    throw new Refusal('no-option', { choices, remark: field ? 'typed' : isOpen ? undefined : 'opened' });
  }
  const isMultiple = option.entry.dom.closest('[aria-multiselectable=true]') !== null;
  if (isMultiple && (option.has('selected') || option.has('checked'))) return;
  checkChoice(aimed, labelOf(option));
  yield* send({ identity: option.identity, isChecked: false }, { ...CLICK, isLast });
}

/**
 * @param {Aimed} aimed
 * @param {string[]} values
 * @returns {import('./aim.js').Gesture<void>}
 */
export function* choose(aimed, values) {
  if (aimed.identity.entry.tag === 'select') return yield* chooseNative(aimed, values);
  for (const [index, value] of values.entries()) yield* chooseOne(aimed, value, index === values.length - 1);
}
