// What the agent does: it finds a control in a reply's text, and words the call.

/** @typedef {import('./layouts.js').Item} Item */
/** @typedef {import('./layouts.js').Control} Control */
/** @typedef {{tool: string, arguments: object}} Step */

/** A line that is not marked as gone, with its role, its name and its ref. */
const ELEMENT = /^(?:\+|\s)*(\w+)(?: "([^"]*)")?(?: \[[^\]]*\])*? \[ref=(\w+)\]/;

const TYPED = 'checked by phone';

/** @type {(control: Control, record: Item) => string | undefined} */
const nameOf = ({ name }, record) => (typeof name === 'function' ? name(record) : name);

/**
 * The ref of a record's control. Among controls of one name, the third is that of the third record
 * that the text names, which holds for columns as it does for rows.
 * @param {string} text
 * @param {Control} control
 * @param {Item} record
 * @param {Item[]} rivals The records with such a control, this one included.
 * @returns {string | undefined} Nothing, unless the text settles it.
 */
export function findRef(text, control, record, rivals) {
  const name = nameOf(control, record);
  const refs = text.split('\n').flatMap((line) => {
    const [, role, label, ref] = ELEMENT.exec(line) ?? [];
    return role === control.role && (name === undefined || label === name) ? [ref] : [];
  });
  if (rivals.length === 1 || typeof control.name === 'function') {
    return refs.length === 1 ? refs[0] : undefined;
  }
  const named = inOrderOfMention(text, rivals);
  const isWhole = refs.length === rivals.length && named.length === rivals.length;
  return isWhole ? refs[named.indexOf(record)] : undefined;
}

/**
 * @param {string} text
 * @param {Item[]} records
 */
function inOrderOfMention(text, records) {
  const found = [];
  // The longest go first and are blanked, since one name may be the start of another.
  for (const record of records.toSorted((a, b) => b.name.length - a.name.length)) {
    const at = text.indexOf(record.name);
    if (at >= 0) found.push({ record, at });
    text = text.replaceAll(record.name, ' '.repeat(record.name.length));
  }
  return found.sort((a, b) => a.at - b.at).map(({ record }) => record);
}

/**
 * @param {import('./layouts.js').Layout} layout
 * @param {Control} control
 * @param {Item} record
 */
export function describe(layout, control, record) {
  const name = nameOf(control, record);
  const parts = [control.role, name && `"${name}"`, layout.within && `in ${layout.within(record)}`];
  return parts.filter(Boolean).join(' ');
}

/**
 * @param {Control} control
 * @param {string} target
 * @param {boolean} asForm Whether a field is set by `browser_fill_form`.
 * @returns {Step}
 */
export function use({ role }, target, asForm) {
  if (asForm && role !== 'button') {
    const value = { textbox: TYPED, checkbox: 'true', combobox: 'High' }[role];
    return { tool: 'browser_fill_form', arguments: { fields: [{ target, type: role, value }] } };
  }
  if (role === 'textbox') return { tool: 'browser_type', arguments: { target, text: TYPED } };
  if (role === 'combobox') {
    return { tool: 'browser_select_option', arguments: { target, values: ['High'] } };
  }
  return { tool: 'browser_click', arguments: { target } };
}

/**
 * Steps that concern no record.
 * @type {Record<string, Step>}
 */
export const UNRELATED = {
  key: { tool: 'browser_press_key', arguments: { key: 'Shift' } },
  click: { tool: 'browser_click', arguments: { target: 'button "Mute"' } },
};

/** @type {Step} */
export const ADVANCE = { tool: 'browser_click', arguments: { target: 'button "Advance"' } };
