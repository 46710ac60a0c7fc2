// A context with a tab in it, made before anyone asks. Starting a tab's process is most of a first page's time.
'use strict';

const { isDeepStrictEqual } = require('node:util');

const { LATE, within } = require('../shared/within');
const { TabOwners } = require('./tab-owners');

/** @typedef {import('playwright-core').BrowserContextOptions} Options */

/** A tab whose process was killed as it started never opens. */
const PATIENCE_MS = 3000;

/** @param {Promise<TabOwners | undefined>} tabs */
function discard(tabs) {
  tabs.then((made) => made?.context.close()).catch(() => {});
}

class Spare {
  /** @type {{options: Options, tabs: Promise<TabOwners | undefined>} | undefined} */
  #ready;
  /** @type {NodeJS.Timeout | undefined} */
  #timer;

  /**
   * @param {Promise<import('playwright-core').Browser>} browser
   * @param {Options} options
   * @param {number} delayMs
   */
  prepare(browser, options, delayMs) {
    // Such a context reads or writes files from the moment that it is made.
    if (options.storageState || options.recordVideo || options.recordHar) return;
    const make = async () => {
      const context = await (await browser).newContext(options);
      return new TabOwners(context, { spareTab: await context.newPage() });
    };
    const begin = () => {
      if (isDeepStrictEqual(this.#ready?.options, options)) return;
      if (this.#ready) discard(this.#ready.tabs);
      this.#ready = { options, tabs: make().catch(() => undefined) };
    };
    clearTimeout(this.#timer);
    if (delayMs) this.#timer = setTimeout(begin, delayMs);
    else begin();
  }

  /**
   * The spare, if there is one with these options. Nobody else gets it.
   * @param {Options} options
   */
  async take(options) {
    const ready = this.#ready;
    if (!ready || !isDeepStrictEqual(ready.options, options)) return undefined;
    this.#ready = undefined;
    const tabs = await within(PATIENCE_MS, ready.tabs);
    if (tabs !== LATE) return tabs;
    discard(ready.tabs);
    return undefined;
  }
}

module.exports = { Spare };
