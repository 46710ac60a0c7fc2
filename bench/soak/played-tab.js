// A tab that shows a list of orders as `site.js` does, played without a browser.

import { randomUUID } from 'node:crypto';

import { customer, listAt, orderName, SECTIONS } from './orders.js';

const CONTROLS = { e22: 'Note', e23: 'Redraw', e24: 'Sync', e25: 'Export' };
const FIRST_ROW_REF = 100;
const REFS_PER_ROW = 6;

export class PlayedTab {
  document = randomUUID();
  note = '';
  news = 'Ready';
  #firstRef = FIRST_ROW_REF;
  #table = '';

  /** @param {string} url */
  constructor(url) {
    this.url = url;
    this.list = listAt(url).list;
    this.rows = listAt(url).rows;
    this.title = `List ${this.list}`;
    this.redraw();
  }

  /** Replaces every row with one that looks the same and has new refs. */
  redraw() {
    this.#firstRef += this.rows * REFS_PER_ROW;
    this.#table = Array.from({ length: this.rows }, (_, row) => this.#row(row)).join('');
  }

  /**
   * @param {string} ref
   * @returns {string | undefined} A control's name, or the order that a Pay button is for.
   */
  nameOf(ref) {
    const row = (Number(ref.slice(1)) - this.#firstRef + 1) / REFS_PER_ROW - 1;
    if (Number.isInteger(row) && row >= 0 && row < this.rows) return orderName(this.list, row);
    return /** @type {Record<string, string>} */ (CONTROLS)[ref];
  }

  get tree() {
    const link = (/** @type {string} */ name, /** @type {number} */ at) =>
      `    - link "${name}" [ref=e${3 + at}] [cursor=pointer]:\n      - /url: /${name}\n`;
    return `- generic [active] [ref=e1]:
  - navigation [ref=e2]:
${SECTIONS.map(link).join('')}  - main [ref=e20]:
    - heading "${this.title}" [level=1] [ref=e21]
    - textbox "Note" [ref=e22]${this.note && `: ${this.note}`}
    - button "Redraw" [ref=e23]
    - button "Sync" [ref=e24]
    - link "Export" [ref=e25] [cursor=pointer]:
      - /url: /export?list=${this.list}
    - status [ref=e26]: ${this.news}
    - table [ref=e27]:${this.#table}`;
  }

  /** @param {number} row */
  #row(row) {
    const ref = (/** @type {number} */ n) => `[ref=e${this.#firstRef + row * REFS_PER_ROW + n}]`;
    return `
      - row ${ref(0)}:
        - cell ${ref(1)}:
          - link "${orderName(this.list, row)}" ${ref(2)} [cursor=pointer]:
            - /url: /orders/${row}
        - cell "${customer(this.list, row)}" ${ref(3)}
        - cell ${ref(4)}:
          - button "Pay" ${ref(5)}`;
  }
}
