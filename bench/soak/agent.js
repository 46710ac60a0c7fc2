// An agent that works through lists of orders, and knows what each reply must say.

import fs from 'node:fs';

import { customer, EXPORT_BYTES, listPath, orderName } from './orders.js';

const WRONG_REPLIES_SHOWN = 5;

/** Most lists are short, and this share of them is long. */
const LONG_LIST_EVERY = 10;

/**
 * @typedef {object} Expected
 * @property {string[]} says Texts that the reply must hold.
 * @property {boolean} [isError]
 * @property {(text: string, content: any[]) => boolean} [also]
 */

/** @param {string} order */
export const payButton = (order) => `button "Pay" in row "${order}"`;

/** @param {string} text */
export const refIdIn = (text) => /^ref_id: (\S+)/m.exec(text)?.[1] ?? '';

/** @param {string} text */
export const sessionIdIn = (text) => /^session_id: (\S+)/m.exec(text)?.[1] ?? '';

/**
 * @param {string} text A search's reply.
 * @param {string} order
 */
export const payRefIn = (text, order) =>
  new RegExp(`link "${order}".*\\n\\s*button "Pay" \\[ref=(\\w+)`).exec(text)?.[1] ?? '';

export class Agent {
  calls = 0;
  wrongReplies = 0;
  /** The number of the list that is open. Each is opened once. */
  list = 0;
  /** The id of a second session, which shares the browser. */
  neighbour = '';
  #rows = 0;

  /**
   * @param {import('../lib/mcp.js').McpClient} client
   * @param {() => string} base The URL that relative ones must resolve against.
   * @param {boolean} hasReader The reader moves a ref to a redrawn control as it looks, so the next
   *   action has nothing to heal. Without it, `heal` does that, and must say so.
   */
  constructor(client, base, hasReader) {
    this.hasReader = hasReader;
    this.client = client;
    this.base = base;
  }

  get heading() {
    return `heading "List ${this.list}"`;
  }

  /**
   * @param {string} name
   * @param {object} args
   * @param {Expected | ((text: string) => Expected)} expected
   * @returns {Promise<string>} The reply's text.
   */
  async call(name, args, expected) {
    this.calls++;
    const { result } = await this.client.request('tools/call', { name, arguments: args });
    const text = result.content.flatMap((/** @type {any} */ item) => item.text ?? []).join('\n');
    const {
      says,
      isError = false,
      also,
    } = expected instanceof Function ? expected(text) : expected;
    const isRight =
      Boolean(result.isError) === isError &&
      says.every((part) => text.includes(part)) &&
      (also?.(text, result.content) ?? true);
    if (!isRight && ++this.wrongReplies <= WRONG_REPLIES_SHOWN) {
      const wanted = `${isError ? 'an error' : 'a result'} with ${JSON.stringify(says)}`;
      console.error(
        `Call ${this.calls}, ${name} ${JSON.stringify(args)}, is not ${wanted}:\n${text}`,
      );
    }
    return text;
  }

  /** @returns {Promise<string>} The `ref_id`. */
  async openList() {
    this.list++;
    this.#rows = this.list % LONG_LIST_EVERY === 0 ? 150 : 6 + ((this.list * 7) % 20);
    const url = listPath(this.list, this.#rows);
    const says = [this.heading, `${this.base()}${url}`];
    return refIdIn(await this.call('browser_navigate', { url }, { says }));
  }

  /** Opens a list in the other session. The next call of this one shows whether that disturbed it. */
  async visitNeighbour() {
    const args = { session_id: this.neighbour, url: listPath(0, 6) };
    const also = (/** @type {string} */ text) => !text.includes(this.heading);
    await this.call('browser_navigate', args, { says: [listPath(0, 6)], also });
  }

  /** About 25 calls, on two lists. */
  async round() {
    const opened = await this.openList();
    await this.visitNeighbour();
    await this.#pay(0);
    await this.#type();
    await this.#payByStaleRef(this.#rows - 1);
    await this.call('get_content', { ref_id: opened, view: 'full' }, { says: [this.heading] });
    await this.#readConsole();
    await this.#makeMistakes();
    await this.#visitTab();

    await this.openList();
    await this.#pay(1);
    await this.#payInBatch([2, 3]);
    await this.call('browser_snapshot', {}, { says: [this.heading, `Paid ${this.#order(3)}`] });
    await this.call('browser_find', { text: this.#order(4) }, { says: [customer(this.list, 4)] });
    await this.call('get_content', { view: 'text' }, { says: [this.#order(0)] });
    await this.#saveFiles();
    await this.call('list_sessions', {}, { says: ['active (current)'] });
  }

  /** Chromium keeps the pages that a tab has left for many hundred calls, which looks like a leak. */
  async collectGarbage() {
    const code = `async (page) => {
      const devtools = await page.context().newCDPSession(page);
      await devtools.send('HeapProfiler.collectGarbage');
      await devtools.detach();
      return 'collected';
    }`;
    await this.call('browser_run_code_unsafe', { code }, { says: ['collected'] });
  }

  /** @param {number} row */
  #order(row) {
    return orderName(this.list, row);
  }

  /** @param {number} row */
  #pay(row) {
    const order = this.#order(row);
    return this.call('browser_click', { target: payButton(order) }, { says: [`Paid ${order}`] });
  }

  #type() {
    const text = `Checked at call ${this.calls}`;
    return this.call('browser_type', { target: 'Note', text }, { says: [text] });
  }

  /** @param {number} row */
  async #payByStaleRef(row) {
    const order = this.#order(row);
    const found = await this.call(
      'get_content',
      { search_for: order },
      { says: [customer(this.list, row)] },
    );
    const target = payRefIn(found, order);
    await this.call('browser_click', { target: 'button "Redraw"' }, { says: ['Redrawn'] });
    const healed = this.hasReader ? [] : [`Healed stale ref ${target}`];
    await this.call('browser_click', { target }, { says: [...healed, `Paid ${order}`] });
  }

  /** @param {number[]} rows */
  #payInBatch(rows) {
    const orders = rows.map((row) => this.#order(row));
    const steps = orders.map((order) => ({
      tool: 'browser_click',
      arguments: { target: payButton(order) },
    }));
    return this.call('browser_batch', { steps }, { says: [`Paid ${orders.at(-1)}`] });
  }

  async #readConsole() {
    const error = `[error] List ${this.list} is out of step`;
    await this.call('browser_click', { target: 'button "Sync"' }, { says: [error] });
    await this.call('get_console_content', {}, { says: [error, `Paid ${this.#order(0)}`] });
  }

  /** One for `toolset` to refuse, one for `heal`, and one that fails in the page. */
  async #makeMistakes() {
    const missing = `missing${this.calls}`;
    const expected = { says: [missing], isError: true };
    await this.call(`browser_${missing}`, {}, expected);
    await this.call('browser_click', { target: `button "${missing}"` }, expected);
    await this.call('browser_evaluate', { function: `() => ${missing}` }, expected);
  }

  async #visitTab() {
    const url = listPath(0, 5);
    await this.call('browser_tabs', { action: 'new', url }, { says: ['heading "List 0"'] });
    await this.call('browser_tabs', { action: 'close' }, { says: [this.heading] });
  }

  async #saveFiles() {
    /** @type {Expected['also']} */
    const hasImage = (_, content) => content.some((item) => item.type === 'image' && item.data);
    await this.call('browser_take_screenshot', {}, { says: ['Screenshot'], also: hasImage });

    // A download that takes over a second is reported as under way, without a path.
    const isWhole = (/** @type {string} */ text) => {
      const file = /^Downloaded ".*" to (.+)$/m.exec(text)?.[1];
      if (file === undefined) return text.includes('Downloading');
      return fs.statSync(file, { throwIfNoEntry: false })?.size === EXPORT_BYTES;
    };
    const says = [`"list-${this.list}.bin"`];
    await this.call('browser_click', { target: 'link "Export"' }, { says, also: isWhole });
  }
}
