// The `capture` and `restore` operations, and the format of the state that they share.
'use strict';

const { capture } = require('./state-capture');
const { onCrash } = require('./state-crash');
const { restore } = require('./state-restore');
const { memoryOf } = require('./state-tabs');

/**
 * This format is stored. It extends Playwright's storage state, which is `cookies` and `origins`.
 * @typedef {object} State
 * @property {number} [version]
 * @property {string} [browser] Names the browser that it was read from.
 * @property {import('playwright-core').Cookie[]} [cookies]
 * @property {import('./state-origins').Origin[]} [origins]
 * @property {string[]} [omitted] What the browser had that could not be saved, in words.
 * @property {import('playwright-core').ViewportSize} [viewport] That of the current tab.
 * @property {Tab[]} [tabs]
 */

/**
 * @typedef {object} Tab
 * @property {string} [id]
 * @property {string} url The last URL that was loaded with GET.
 * @property {boolean} [current]
 * @property {string} [posted] The URL shown, if the document was the answer to a POST. It is never loaded.
 * @property {{x: number, y: number}} [scroll]
 * @property {import('playwright-core').ViewportSize} [viewport]
 * @property {{origin: string, items: import('./state-tabs').Item[]}[]} [sessionStorage]
 */

/** @param {import('playwright-core').Page} page */
function watch(page) {
  memoryOf(page);
  page.once('crash', onCrash);
}

module.exports = { capture, restore, watch };
