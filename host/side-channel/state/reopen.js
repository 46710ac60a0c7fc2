// Brings back one saved tab: loads it into a blank one, or takes up one that has survived.
'use strict';

const { setTimeout: sleep } = require('node:timers/promises');

const { BLOCKED, unlessBlocked } = require('../health/blocking');
const { within } = require('../shared/within');
const { withoutSecrets } = require('../fields');
const session = require('../session');
const { areaOf } = require('./areas');
const { evaluate } = require('./evaluate');
const { valuesInWords } = require('./limit');
const { BLANK, RELOADABLE, memoryOf, originOf } = require('./tabs');

/**
 * @typedef {import('playwright-core').Page} Page
 * @typedef {import('./index').Tab} Tab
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
 * Runs in the page, ahead of its scripts. It leaves there the names of the items that were refused.
 * @param {NonNullable<Tab['sessionStorage']>[number]} saved
 */
function writeSessionStorage({ origin, items }) {
  if (self !== top || self.origin !== origin || sessionStorage.length) return;
  for (const { name, value } of items.sort((one, other) => one.value.length - other.value.length)) {
    try {
      sessionStorage.setItem(name, value);
    } catch {
      const key = Symbol.for('pwproxy-refused');
      Reflect.set(self, key, [...(Reflect.get(self, key) ?? []), name]);
    }
  }
}

/**
 * @param {Page} page
 * @returns {Promise<string[]>} What was lost.
 */
async function refusedSessionStorage(page) {
  const asked = page.evaluate(() => Reflect.get(self, Symbol.for('pwproxy-refused'))).catch(() => undefined);
  const names = await within(LOAD_TIMEOUT_MS, asked);
  if (!Array.isArray(names)) return [];
  return [
    `${valuesInWords('sessionStorage', names.map(String), originOf(page.url()) ?? '')} (over the quota)`,
  ];
}

/**
 * Each origin gets its items when the tab first comes to it, as when a sign-in returns from another site.
 * @param {Page} page
 * @param {NonNullable<Tab['sessionStorage']>[number]} saved
 */
async function seedSessionStorage(page, saved) {
  memoryOf(page).sessionStorage.set(saved.origin, areaOf(saved.items));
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
    await sleep(25);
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
 * @param {object} how
 * @param {boolean} how.loads If not, the tab gets all but its page.
 * @param {boolean} how.resizes
 * @param {boolean} how.mayWrite If not, neither its storage nor the size of its window is touched.
 * @returns {Promise<string[]>} What was lost.
 */
async function reopen(page, tab, { loads, resizes, mayWrite }) {
  const { url, posted, viewport, sessionStorage = [] } = tab;
  const shown = withoutSecrets(String(url));
  const lost = [];
  if (posted && loads) {
    const why = 'it was the result of a form, which is not sent again; the tab is at the page before';
    lost.push(`${withoutSecrets(posted)} (${why})`);
  }
  try {
    if (!RELOADABLE.test(url)) throw new Error('not a URL that can be loaded');
    const size = page.viewportSize();
    const differs =
      resizes && viewport && (viewport.width !== size?.width || viewport.height !== size?.height);
    if (mayWrite) {
      await Promise.all([
        differs && page.setViewportSize(viewport),
        ...sessionStorage.map((saved) => seedSessionStorage(page, saved)),
      ]);
    } else {
      if (differs) lost.push(`the viewport of ${shown}`);
      if (sessionStorage.length) lost.push(`the sessionStorage of ${shown}`);
    }
    if (url === BLANK) return lost;
    // If the site is down, later checkpoints still know where the tab belongs.
    memoryOf(page).url = url;
    if (!loads) return lost;
    const missed = await unlessBlocked(page, async () => [
      ...(await load(page, tab)),
      ...(mayWrite && sessionStorage.length ? await refusedSessionStorage(page) : []),
    ]);
    if (missed !== BLOCKED) lost.push(...missed);
  } catch (error) {
    if (!session.hasCrashed(page)) lost.push(`${shown} (${reason(error)})`);
  }
  if (session.hasCrashed(page)) lost.push(`${shown} (it crashed again)`);
  return lost;
}

/**
 * A new connection cannot tell whether a tab shows the answer to a POST, so only the saved URL is known
 * to be safe to load again.
 * @param {Page} page
 * @param {Tab} tab
 */
function adopt(page, { id, url, posted }) {
  const memory = memoryOf(page);
  if (memory.id === id) return;
  memory.url = url;
  memory.posted = page.url() === posted ? posted : undefined;
}

module.exports = { adopt, reason, reopen };
