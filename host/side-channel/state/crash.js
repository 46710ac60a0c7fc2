// Playwright waits for ever on a renderer that dies at the wrong moment. This ends those waits.
'use strict';

const { setTimeout: sleep } = require('node:timers/promises');

const adapter = require('../adapter');
const { LATE, within } = require('../shared/within');
const { host } = require('../host');
const session = require('../session');
const { BLANK } = require('./tabs');
const { visitsOf } = require('./visits');

/**
 * @typedef {import('playwright-core').BrowserContext} BrowserContext
 * @typedef {import('playwright-core').Page} Page
 */

const NEW_TAB_PATIENCE_MS = 1500;
/** How long upstream gets to put a new tab in the place of a crashed one, as it does for the next call. */
const REPLACEMENT_PATIENCE_MS = 1000;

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

/** @type {WeakMap<BrowserContext, {before: Page[], closings: Promise<unknown>[]}>} Since the last recovery. */
const crashes = new WeakMap();

/**
 * Closing the current tab would make a person's the current one, and upstream closes that too if it has
 * crashed. So a blank tab takes its place first.
 * @param {Page} page
 */
async function closeInBorrowedBrowser(page) {
  const context = page.context();
  const crash = crashes.get(context) ?? { before: context.pages(), closings: [] };
  crashes.set(context, crash);
  await sleep(REPLACEMENT_PATIENCE_MS);
  if (page.isClosed() || crashes.get(context) !== crash) return;
  const close = async () => {
    if (page === session.currentPage()) await adapter.select(await context.newPage());
    if (visitsOf(context).hasTab(page)) await page.close();
  };
  crash.closings.push(close().catch(() => {}));
}

/**
 * The blank tabs that were opened in place of crashed ones in a borrowed browser. No more will be.
 * @param {BrowserContext} context
 */
async function takeStandIns(context) {
  const crash = crashes.get(context);
  crashes.delete(context);
  if (!crash) return [];
  await Promise.all(crash.closings);
  return context.pages().filter((page) => page.url() === BLANK && !crash.before.includes(page));
}

/** @param {Page} page */
function onCrash(page) {
  hedgeNextTab(page.context());
  // If it crashed just as a document committed, it never gets the script context that a call awaits.
  (host.isOurs ? page.close() : closeInBorrowedBrowser(page)).catch(() => {});
}

module.exports = { onCrash, takeStandIns };
