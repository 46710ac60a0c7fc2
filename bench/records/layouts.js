// Finds the layouts. Each file in `first/` and `second/` is one, and both Node and the page load it.

import fs from 'node:fs';

/**
 * @typedef {object} Item A record. Those shown together differ in name.
 * @property {number} id What the server knows it by.
 * @property {number} key What a keyed list knows it by.
 * @property {string} name
 * @property {string} amount
 */

/**
 * @typedef {object} Control
 * @property {'button' | 'checkbox' | 'combobox' | 'textbox'} role
 * @property {string | ((record: Item) => string)} [name] Without one, it must be a record's only
 *   control of its role.
 */

/**
 * @typedef {object} Layout
 * @property {'series' | 'lone' | 'group'} kind Several records with controls of their own, one
 *   record, or several that share their controls.
 * @property {Control[]} controls Two or more. A series has them in the order of its records' names.
 * @property {(record: Item) => string} [within] What follows `in` in a description of a control.
 * @property {boolean} [modal] Nothing outside it can be used.
 * @property {(h: import('./page/frameworks.js').H, ui: import('./page/ui.js').Ui) => unknown} render
 *   It must show each record's name and amount, and should show its `ui.status`.
 */

/** @typedef {Layout & {name: string, half: string}} NamedLayout */

export const HALVES = ['first', 'second'];

/** @type {Record<string, NamedLayout>} */
export const LAYOUTS = {};

for (const half of HALVES) {
  const folder = new URL(`${half}/`, import.meta.url);
  for (const file of fs.existsSync(folder) ? fs.readdirSync(folder).sort() : []) {
    const name = file.replace(/\.js$/, '');
    if (Object.hasOwn(LAYOUTS, name)) throw new Error(`both halves have a layout "${name}"`);
    const { default: layout } = await import(new URL(file, folder).href);
    LAYOUTS[name] = { ...layout, name, half };
  }
}
