// Loads one saved tab into a blank one.
'use strict';

const { BLOCKED, unlessBlocked, within } = require('./blocking');
const { withoutSecrets } = require('./fields');
const session = require('./session');
const { evaluate } = require('./state-evaluate');
const { BLANK, RELOADABLE, memoryOf, originOf } = require('./state-tabs');

/**
 * @typedef {import('playwright-core').Page} Page
 * @typedef {import('./state').Tab} Tab
 */

const NAVIGATION_TIMEOUT_MS = 10_000;
const LOAD_TIMEOUT_MS = 2000;

/** How long a page has to grow to its old scroll position. */
const SCROLL_TIMEOUT_MS = 1000;

/**
 * An error in a few words, without the call and the URL that Playwright adds.
 * @param {unknown} error
 */
function reason(error) {
  const [line] = (error instanceof Error ? error.message : String(error)).split('\n');
  return line
    .replace(/^\w+\.\w+: /, '')
    .replace(/ at \S+$/, '')
    .replace(/\w+:\/\/\S+/g, withoutSecrets);
}

/**
 * Runs in the page, ahead of its scripts.
 * @param {NonNullable<Tab['sessionStorage']>[number]} saved
 */
function writeSessionStorage({ origin, items }) {
  if (self !== top || self.origin !== origin || sessionStorage.length) return;
  for (const { name, value } of items) sessionStorage.setItem(name, value);
}

/**
 * Each origin gets its items when the tab first comes to it, as when a sign-in returns from another site.
 * @param {Page} page
 * @param {NonNullable<Tab['sessionStorage']>[number]} saved
 */
async function seedSessionStorage(page, saved) {
  memoryOf(page).sessionStorage.set(saved.origin, saved.items);
  const script = await page.addInitScript(writeSessionStorage, saved);
  const onLoaded = () => {
    if (originOf(page.url()) !== saved.origin) return;
    page.off('domcontentloaded', onLoaded);
    script.dispose().catch(() => {});
  };
  page.on('domcontentloaded', onLoaded);
}

/**
 * Runs in the page.
 * @param {{x: number, y: number, timeout: number}} wanted
 */
async function scrollBack({ x, y, timeout }) {
  for (const end = Date.now() + timeout; Date.now() < end;) {
    scrollTo({ left: x, top: y, behavior: 'instant' });
    if (Math.abs(scrollX - x) <= 1 && Math.abs(scrollY - y) <= 1) return true;
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
  return false;
}

/**
 * @param {Page} page
 * @param {Tab} tab
 * @returns {Promise<string[]>} What was lost.
 */
async function load(page, { url, scroll }) {
  const options = { waitUntil: /** @type {const} */ ('domcontentloaded'), timeout: NAVIGATION_TIMEOUT_MS };
  // The tab is there already, with an empty page, if it was used to write its origin's storage.
  await (page.url() === url ? page.reload(options) : page.goto(url, options));
  await page.waitForLoadState('load', { timeout: LOAD_TIMEOUT_MS }).catch(() => {});
  if (page.url() !== url) return [`${withoutSecrets(url)} (it now leads to ${withoutSecrets(page.url())})`];
  if (!scroll?.x && !scroll?.y) return [];
  const scrolling = evaluate(page.mainFrame(), scrollBack, { ...scroll, timeout: SCROLL_TIMEOUT_MS });
  const scrolled = await within(
    2 * SCROLL_TIMEOUT_MS,
    scrolling.catch(() => false),
  );
  return scrolled === true ? [] : [`the scroll position of ${withoutSecrets(url)}`];
}

/**
 * @param {Page} page
 * @param {Tab} tab
 * @param {boolean} withViewport
 * @returns {Promise<string[]>} What was lost.
 */
async function reopen(page, tab, withViewport) {
  const { url, posted, viewport, sessionStorage = [] } = tab;
  const shown = withoutSecrets(String(url));
  const lost = posted
    ? [
        `${withoutSecrets(posted)} (it answered a form, which is not sent again; the tab is at the page before)`,
      ]
    : [];
  try {
    if (!RELOADABLE.test(url)) throw new Error('not a URL that can be loaded');
    const size = page.viewportSize();
    const resizes =
      withViewport && viewport && (viewport.width !== size?.width || viewport.height !== size?.height);
    await Promise.all([
      resizes && page.setViewportSize(viewport),
      ...sessionStorage.map((saved) => seedSessionStorage(page, saved)),
    ]);
    if (url === BLANK) return lost;
    // If the site is down, later checkpoints still know where the tab belongs.
    memoryOf(page).url = url;
    const missed = await unlessBlocked(page, () => load(page, tab));
    if (missed !== BLOCKED) lost.push(...missed);
  } catch (error) {
    if (!session.hasCrashed(page)) lost.push(`${shown} (${reason(error)})`);
  }
  if (session.hasCrashed(page)) lost.push(`${shown} (it crashed again)`);
  return lost;
}

module.exports = { reason, reopen };
