// The browser as one session sees it: its own contexts only. Closing it closes those, and no more.
'use strict';

const { viewOfContext } = require('./context-view');
const { overlay } = require('./overlay');
const { TabOwners } = require('./tab-owners');

/**
 * @typedef {import('playwright-core').Browser} Browser
 * @typedef {import('playwright-core').BrowserContext} BrowserContext
 * @typedef {import('playwright-core').BrowserContextOptions} Options
 */

/**
 * @param {Browser} real
 * @param {TabOwners} tabs Those of the session's default context.
 * @param {import('./context-view').Terms} terms
 * @returns {{context: BrowserContext, close: () => Promise<void>}}
 */
function viewOfBrowser(real, tabs, terms) {
  /** @type {Set<BrowserContext>} */
  const contexts = new Set();

  /** @type {(owners: TabOwners, its: import('./context-view').Terms) => BrowserContext} */
  function add(owners, its) {
    const context = viewOfContext(owners, view, its);
    contexts.add(context);
    return context.once('close', () => contexts.delete(context));
  }

  /** @param {Options} [options] */
  async function newContext(options) {
    const made = new TabOwners(await real.newContext(options));
    return add(made, { ...terms, isFirst: true, isOurs: true, keepsTabs: false });
  }

  async function close() {
    await Promise.allSettled([...contexts].map((context) => context.close()));
  }

  // When the browser goes its contexts close, so there is no `disconnected` to pass on.
  const [view] = overlay(real, {
    contexts: () => [...contexts],
    newPage: async (/** @type {Options} */ options) => (await newContext(options)).newPage(),
    newContext,
    close,
  });
  return { context: add(tabs, terms), close };
}

module.exports = { viewOfBrowser };
