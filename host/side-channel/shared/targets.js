// A tab's name in Chromium, which outlasts our connection to it.
'use strict';

const { LATE, within } = require('./within');

/**
 * @typedef {import('playwright-core').Page} Page
 * @typedef {{id: string, context?: string}} Target
 */

const PATIENCE_MS = 2000;

/** @type {WeakMap<Page, Promise<Target | undefined>>} */
const targets = new WeakMap();
/** @type {WeakMap<Page, Promise<import('playwright-core').CDPSession>>} */
const sessions = new WeakMap();

/**
 * A CDP session of our own. It stays attached, since its end would reset what Playwright has the tab emulate.
 * @param {Page} page
 */
function cdpOf(page) {
  const session = sessions.get(page) ?? page.context().newCDPSession(page);
  sessions.set(page, session);
  return session;
}

/** @param {Page} page */
async function ask(page) {
  const { targetInfo } = await (await cdpOf(page)).send('Target.getTargetInfo');
  return { id: targetInfo.targetId, context: targetInfo.browserContextId };
}

/**
 * Nothing where CDP is out of reach.
 * @param {Page} page
 */
async function targetOf(page) {
  const asked = targets.get(page) ?? ask(page).catch(() => undefined);
  targets.set(page, asked);
  const target = await within(PATIENCE_MS, asked);
  return target === LATE ? undefined : target;
}

module.exports = { cdpOf, targetOf };
