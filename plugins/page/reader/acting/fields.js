// Which element really takes what is typed or submitted.

import { focusedElement } from '../dom/access.js';
import { FIELDS, TICKS } from '../dom/roles.js';
import { entries } from '../tree/entry.js';
import { current } from '../tree/model.js';

/** @typedef {import('../tree/entry.js').ElementEntry} ElementEntry */

const FOCUSABLE = 'a[href], button, input, select, textarea, [tabindex], [contenteditable]';

/** @param {ElementEntry} entry */
export const takesText = (entry) =>
  entry.editable ||
  entry.tag === 'textarea' ||
  (entry.tag === 'input' && !TICKS.has(entry.role) && entry.role !== 'button');

/** @param {ElementEntry} entry A text field with a `datalist` takes any text. */
export const suggests = (entry) => entry.tag === 'input' && entry.dom.hasAttribute('list');

/**
 * Whether a form's field is set by choosing an option.
 * @type {(entry: ElementEntry, takenFor?: string) => boolean}
 */
export function takesChoice(entry, takenFor) {
  const { tag, role, dom } = entry;
  if (tag === 'select' || role === 'listbox' || (role === 'combobox' && !takesText(entry))) return true;
  return (
    takenFor === 'combobox' &&
    !suggests(entry) &&
    (role === 'combobox' || !takesText(entry) || dom.hasAttribute('readonly'))
  );
}

/**
 * The field that is meant by its label, or by a wrapper that has only the one.
 * @param {ElementEntry} entry
 */
export function fieldMeantBy(entry) {
  if (
    takesText(entry) ||
    entry.tag === 'select' ||
    (FIELDS.has(entry.role) && entry.role !== 'combobox' && entry.role !== 'textbox')
  )
    return undefined;
  const inside = entry.pieces.flatMap((piece) =>
    typeof piece === 'string' ? [] : piece.all((node) => node.entry !== entry && FIELDS.has(node.role)),
  );
  const field =
    entry.dom.closest('label')?.control ??
    (inside.length === 1 && entry.role !== 'combobox' ? inside[0].entry.element : null);
  return field && entries.get(field)?.live ? field : undefined;
}

/**
 * What has the focus once it has been given to an element.
 * @param {ElementEntry} entry
 */
export function takerOfKeys({ element, dom }) {
  const had = focusedElement();
  if (had && (had === element || dom.contains(had))) return had;
  return dom.matches(FOCUSABLE) ? element : (dom.querySelector(FOCUSABLE) ?? dom.closest(FOCUSABLE));
}

/**
 * The form that a press on an element would send.
 * @param {Element} element
 */
export function formSentBy(element) {
  const { type, form } = /** @type {HTMLInputElement} */ (element);
  return type === 'submit' || type === 'image' ? form : null;
}

/**
 * The button by which a person would send a form.
 * @param {HTMLFormElement | null} form
 */
export function senderOf(form) {
  if (!form) return undefined;
  const buttons = current().all(
    (node) => node.role === 'button' && formSentBy(node.entry.element) === form && !node.has('unseen'),
  );
  return buttons.find(({ entry }) => entry.dom.getAttribute('type') === 'submit') ?? buttons.at(0);
}
