// Playwright waits for ever on a renderer that dies at the wrong moment. This ends those waits.
'use strict';

const { LATE, within } = require('./blocking');

/**
 * @typedef {import('playwright-core').BrowserContext} BrowserContext
 * @typedef {import('playwright-core').Page} Page
 */

const NEW_TAB_PATIENCE_MS = 1500;

/**
 * What killed one renderer may have killed the browser's spare one too, and a tab that is given that
 * one never opens. So if the next tab is late a second is asked for, and the first to open is used.
 * @param {BrowserContext} context
 */
function hedgeNextTab(context) {
  if (Object.hasOwn(context, 'newPage')) return;
  context.newPage = async () => {
    Reflect.deleteProperty(context, 'newPage');
    const first = context.newPage();
    const prompt = await within(NEW_TAB_PATIENCE_MS, first);
    if (prompt !== LATE) return prompt;
    const both = [first, context.newPage()];
    const winner = await Promise.race(both);
    for (const opening of both)
      opening.then((page) => (page === winner ? undefined : page.close())).catch(() => {});
    return winner;
  };
}

/** @param {Page} page */
function onCrash(page) {
  hedgeNextTab(page.context());
  // If it crashed just as a document committed, it never gets the script context that a call awaits.
  page.close().catch(() => {});
}

module.exports = { onCrash };
