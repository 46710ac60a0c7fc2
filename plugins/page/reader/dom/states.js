// What an element's attributes and properties say of it: its states, its value and its own label.

import { listedIn, oneLine } from './access.js';
import { FIELDS, RANGES, TICKS, WIDGETS } from './roles.js';

/** @typedef {import('../tree/entry.js').ElementEntry} ElementEntry */

const CAN_BE_DISABLED =
  /^(application|grid|gridcell|group|menu|menubar|radiogroup|row|\w+header|scrollbar|separator|tablist|toolbar|tree|treegrid)$/;
const NATIVE_CONTROLS = new Set(['button', 'input', 'select', 'textarea', 'option', 'optgroup', 'fieldset']);
const BUTTON_TYPES = /^(button|submit|reset|image|file)$/;
const MAX_URL = 2000;
const MAX_VALUE = 100_000;

/** @type {WeakSet<Element>} Fields whose form the browser has refused to send. */
export const refusedFields = new WeakSet();
/** @type {WeakSet<Element>} "Show password" changes a field's type. */
const passwords = new WeakSet();

/**
 * The attributes in square brackets, each with a space before it.
 * @param {ElementEntry} entry
 */
export function statesOf(entry) {
  const { role, tag } = entry;
  const element = /** @type {any} */ (entry.dom);
  const level = role === 'heading' && /^h\d$/.test(tag) ? ` [level=${tag[1]}]` : '';
  const canBeDisabled = WIDGETS.has(role) || (entry.ariaDisabled && CAN_BE_DISABLED.test(role));
  const isDisabled =
    canBeDisabled && (entry.ariaDisabled || (NATIVE_CONTROLS.has(tag) && element.matches(':disabled')));
  if (!entry.hasAttributes && tag !== 'option' && tag !== 'summary')
    return (isDisabled ? ' [disabled]' : '') + level;

  const aria = (/** @type {string} */ name) =>
    (entry.hasAria && element.getAttribute(`aria-${name}`)?.toLowerCase()) || 'false';
  const flag = (/** @type {string} */ name, value = aria(name)) =>
    value === 'true' ? ` [${name}]` : value === 'mixed' ? ` [${name}=mixed]` : '';
  const valued = (/** @type {string} */ name, /** @type {string} */ value) =>
    /^[a-z\d]{1,12}$/.test(value) && !/^(false|none|0)$/.test(value) ? ` [${name}=${value}]` : '';

  const isNativeTick = tag === 'input' && /^(checkbox|radio)$/.test(element.type);
  const details = tag === 'details' ? element : tag === 'summary' ? element.parentElement : null;
  const invalid = errorOf(entry) ? 'true' : aria('invalid');
  let states = flag(
    'checked',
    isNativeTick ? String(element.indeterminate ? 'mixed' : element.checked) : undefined,
  );
  if (isDisabled) states += ' [disabled]';
  states += flag('expanded', details ? String(details.open) : undefined);
  if (invalid !== 'false') states += /^(grammar|spelling)$/.test(invalid) ? ` [invalid=${invalid}]` : ' [invalid]';
  states += level || valued('level', aria('level'));
  states += flag('pressed') + flag('selected', tag === 'option' ? String(element.selected) : undefined);
  states += flag('aria-hidden', aria('hidden')) + flag('busy') + valued('sort', aria('sort'));
  if (aria('current') !== 'false') states += ' [current]';
  if (tag === 'input' && isPassword(element)) states += ' [password]';
  return states;
}

/** @param {HTMLInputElement} input */
function isPassword(input) {
  if (input.type === 'password') passwords.add(input);
  return passwords.has(input);
}

/**
 * The browser's own message, which it shows in a bubble that is no part of the page.
 * @param {ElementEntry} entry
 * @returns {string}
 */
function errorOf({ element }) {
  return refusedFields.has(element) ? /** @type {HTMLInputElement} */ (element).validationMessage : '';
}

/**
 * What it holds in place of children, if it is such an element.
 * @param {ElementEntry} entry
 * @returns {string | undefined}
 */
export function valueOf({ dom, role, tag, hasAria }) {
  const element = /** @type {any} */ (dom);
  const spoken = hasAria && RANGES.has(role) ? element.getAttribute('aria-valuetext') : null;
  if (tag === 'input' && element.type === 'file') return [...element.files].map((file) => file.name).join(', ');
  if (tag === 'input' && (TICKS.has(role) || BUTTON_TYPES.test(element.type))) return '';
  if (tag === 'input' || tag === 'textarea') {
    const value = element.value.slice(0, MAX_VALUE);
    return spoken && spoken !== value ? `${value} (${spoken})` : value;
  }
  if (tag === 'progress' || tag === 'meter') return element.hasAttribute('value') ? String(element.value) : '';
  return undefined;
}

/**
 * The value that a slider or the like states, beside any children.
 * @param {ElementEntry} entry
 */
export function statedValueOf({ dom, role, hasAria }) {
  if (!hasAria || !RANGES.has(role)) return '';
  return oneLine(dom.getAttribute('aria-valuetext') ?? dom.getAttribute('aria-valuenow') ?? '');
}

/** @type {string[]} */
const NONE = [];

/**
 * Names and values in turn, for the lines such as `- /url: …`.
 * @param {ElementEntry} entry
 */
export function propertiesOf(entry) {
  const { role, tag, hasAttributes } = entry;
  const element = /** @type {any} */ (entry.dom);
  if (!hasAttributes) return NONE;
  if (role === 'link') {
    const url = element.getAttribute('href');
    return url === null
      ? NONE
      : ['url', url.startsWith('data:') ? `${url.split(',')[0].slice(0, 100)},…` : url.slice(0, MAX_URL)];
  }
  if (!FIELDS.has(role) && !RANGES.has(role)) return NONE;
  const bound = (/** @type {'min' | 'max'} */ name) =>
    element.getAttribute(`aria-value${name}`) ?? element.getAttribute(name);
  const usualMax = tag === 'progress' || tag === 'meter' ? 1 : 100;
  const hasRange =
    role === 'slider' || (RANGES.has(role) && role !== 'spinbutton' && (bound('max') || usualMax === 1));
  const all = {
    placeholder: element.getAttribute('placeholder') ?? element.getAttribute('aria-placeholder'),
    range: hasRange && `${bound('min') ?? 0} to ${bound('max') ?? usualMax}`,
    error: errorOf(entry),
  };
  return Object.entries(all).flatMap(([name, value]) => (value ? [name, value] : []));
}

/**
 * The name that an element gives itself, before any label or content.
 * @param {ElementEntry} entry
 */
export function ownLabelOf({ dom, tag, hasAria }) {
  const element = /** @type {any} */ (dom);
  const stated = hasAria && element.getAttribute('aria-label')?.trim();
  if (stated) return oneLine(stated);
  if (element instanceof SVGElement) return oneLine(element.querySelector(':scope > title')?.textContent ?? '');
  if (tag === 'option' || tag === 'optgroup') return oneLine(element.label);
  return tag === 'img' || tag === 'area' ? oneLine(element.alt) : '';
}

/**
 * The name of an element that has no other.
 * @param {ElementEntry} entry
 * @returns {string}
 */
export function lastResortOf({ dom, tag, hasAttributes }) {
  const element = /** @type {any} */ (dom);
  if (!hasAttributes) return '';
  const title = element.getAttribute('title');
  const isPdf =
    (tag === 'embed' || tag === 'object') &&
    (element.type === 'application/pdf' || /\.pdf($|[?#])/i.test(element.src ?? element.data));
  if (isPdf) return oneLine(`PDF document ${title ?? ''}`);
  if (tag !== 'input' && tag !== 'textarea') return title ? oneLine(title) : '';
  /** @type {Record<string, string | undefined>} */
  const faces = {
    button: element.value,
    submit: element.value || 'Submit',
    reset: element.value || 'Reset',
    image: element.alt || title || 'Submit',
    file: 'Choose File',
  };
  return oneLine(faces[element.type] || title || element.placeholder || '');
}

/** @param {ElementEntry} entry */
export function labelledBy({ dom, hasAria }) {
  return hasAria ? listedIn(dom, 'aria-labelledby') : [];
}

/**
 * All that a script or a person can change in a field without any mutation.
 * @param {any} field
 */
export function unobservableOf(field) {
  if (field.localName === 'select') return [...field.selectedOptions].map((option) => option.index).join();
  return `${field.checked}${field.indeterminate}${refusedFields.has(field) && field.validationMessage}${field.value}`;
}
