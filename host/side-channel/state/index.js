// The `capture` and `restore` operations, and the format of the state that they share.
'use strict';

const { capture } = require('./capture');
const { onCrash } = require('./crash');
const { watchDepartures } = require('./reading');
const { restore } = require('./restore');
const { visitsOf } = require('./visits');

/**
 * This format is stored. It extends Playwright's storage state, which is `cookies` and `origins`.
 * @typedef {object} State
 * @property {number} [version]
 * @property {string} [browser] Names the browser that it was read from.
 * @property {import('playwright-core').Cookie[]} [cookies]
 * @property {import('./origins').Origin[]} [origins]
 * @property {string[]} [omitted] What the browser had that could not be saved, in words.
 * @property {import('playwright-core').ViewportSize} [viewport] That of the current tab.
 * @property {Tab[]} [tabs]
 * @property {string[]} [visited] Only from a borrowed browser: the origins that all the rest is limited to.
 * @property {import('./survivors').Target} [selected] The current tab, if it is not among the agent's.
 */

/**
 * @typedef {object} Tab
 * @property {string} [id]
 * @property {import('./survivors').Target} [target] Only from a borrowed browser.
 * @property {number} [index] Its place among all the browser's tabs.
 * @property {string} url The last URL that was loaded with GET.
 * @property {boolean} [current]
 * @property {string} [posted] The URL shown, if the document was the answer to a POST. It is never loaded.
 * @property {{x: number, y: number}} [scroll]
 * @property {import('playwright-core').ViewportSize} [viewport]
 * @property {{origin: string, items: import('./areas').Item[]}[]} [sessionStorage]
 */

/** @param {import('playwright-core').Page} page */
function watch(page) {
  watchDepartures(page);
  visitsOf(page.context()).watch(page);
  page.once('crash', onCrash);
}

module.exports = { capture, restore, watch };
