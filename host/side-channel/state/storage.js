// Writes cookies, localStorage and IndexedDB, without any site hearing of it.
'use strict';

const { LATE, within } = require('../shared/within');
const databases = require('./databases');
const { evaluate } = require('./evaluate');
const { valuesInWords } = require('./limit');
const { originsOf } = require('./origins');
const { reason } = require('./reopen');
const { originOf } = require('./tabs');
const { measure } = require('./text');

/**
 * @typedef {import('playwright-core').BrowserContext} BrowserContext
 * @typedef {import('playwright-core').Cookie} Cookie
 * @typedef {import('playwright-core').Page} Page
 * @typedef {import('./origins').Origin} Origin
 */

const STORAGE_TIMEOUT_MS = 15_000;
const LARGE_WRITE_BYTES = 256 << 10;

/** It names an icon, or the browser would ask the site for one. */
const EMPTY_PAGE = '<link rel="icon" href="data:,">';

/**
 * The browser takes all cookies or none, so after a refusal each is offered alone.
 * @param {BrowserContext} context
 * @param {Cookie[]} cookies
 * @returns {Promise<string[]>} What was lost.
 */
async function addCookies(context, cookies) {
  const add = (/** @type {typeof cookies} */ some) =>
    context.addCookies(some).then(
      () => true,
      () => false,
    );
  if (await add(cookies)) return [];
  const added = await Promise.all(cookies.map((cookie) => add([cookie])));
  return cookies.filter((_, at) => !added[at]).map(({ name, domain }) => `the cookie "${name}" of ${domain}`);
}

/**
 * Signs out of the sites that a login is for, and of no others: the browser may be the user's own.
 * @param {BrowserContext} context
 * @param {{cookies: Cookie[], origins: Origin[]}} login
 */
async function clearCookies(context, { cookies, origins }) {
  const hosts = origins.flatMap(({ origin }) => (originOf(origin) ? new URL(origin).hostname : []));
  const bare = (/** @type {unknown} */ domain) => String(domain).replace(/^\./, '');
  const sites = new Set([...hosts, ...cookies.map(({ domain }) => bare(domain))]);
  const theirs = (await context.cookies()).filter(({ domain }) => sites.has(bare(domain)));
  // They are made to expire, since an older Playwright clears some cookies by rewriting all the rest.
  await addCookies(
    context,
    theirs.map((cookie) => ({ ...cookie, expires: 1 })),
  );
}

/**
 * Runs in the page. Short values go first, so that one which is over the quota costs no other.
 * @param {import('./areas').Item[]} items
 * @returns {string[]} The names of those that were refused.
 */
function writeLocalStorage(items) {
  localStorage.clear();
  const shortFirst = items.sort((one, other) => one.value.length - other.value.length);
  const refused = shortFirst.flatMap(({ name, value }) => {
    try {
      localStorage.setItem(name, value);
      return [];
    } catch {
      return name;
    }
  });
  // Chromium sends writes in the background, and drops them with the tab. This read waits behind them.
  void sessionStorage.length;
  return refused;
}

/**
 * Visits each origin in a tab that, for the while, gets an empty page for every request.
 * @param {Page} page
 * @param {Origin[]} origins
 * @param {(saved: Origin, lost: string[]) => Promise<void>} work
 * @param {string} [url] Where to visit the only origin, if the tab is to stay there.
 * @returns {Promise<string[]>} What was lost.
 */
async function visitEach(page, origins, work, url) {
  /** @type {string[]} */
  const lost = [];
  /** @param {Origin} saved */
  const visit = async (saved) => {
    if (!originOf(saved.origin)) throw new Error('not an HTTP origin');
    await page.goto(url ?? `${originOf(saved.origin)}/pwproxy-restore`, { waitUntil: 'commit' });
    await work(saved, lost);
  };
  /** @param {import('playwright-core').Route} route */
  const answerEmpty = (route) =>
    route.fulfill({ contentType: 'text/html', body: EMPTY_PAGE }).catch(() => {});
  await page.route('**/*', answerEmpty);
  const deadline = Date.now() + STORAGE_TIMEOUT_MS;
  for (const saved of origins) {
    try {
      const left = deadline - Date.now();
      if (left <= 0 || (await within(left, visit(saved))) === LATE) throw new Error('it took too long');
    } catch (error) {
      lost.push(`the storage of ${saved.origin} (${reason(error)})`);
    }
  }
  await page.unroute('**/*', answerEmpty);
  return lost;
}

/**
 * @param {Page} page
 * @param {Origin[]} origins
 * @param {string} [url] Where to visit the only origin, if the tab is to stay there.
 * @returns {Promise<string[]>} What was lost.
 */
function writeOrigins(page, origins, url) {
  /** @type {Parameters<typeof visitEach>[2]} */
  const write = async ({ origin, localStorage = [], indexedDB = [] }, lost) => {
    const items = localStorage.map(({ name, value }) => ({ name: String(name), value: String(value) }));
    const refused = new Set(await evaluate(page.mainFrame(), writeLocalStorage, items));
    if (refused.size) lost.push(`${valuesInWords('localStorage', [...refused], origin)} (over the quota)`);
    const written = [];
    for (const database of indexedDB) {
      try {
        await evaluate(page.mainFrame(), databases.writeDatabase, database, databases.writingCallees);
        written.push(database);
      } catch (error) {
        lost.push(`IndexedDB "${database?.name}" of ${origin} (${reason(error)})`);
      }
    }
    const kept = items.filter(({ name }) => !refused.has(name));
    originsOf(page.context()).remember({ origin, localStorage: kept, indexedDB: written });
  };
  return visitEach(page, origins, write, url);
}

/**
 * Writes origins that no tab is bound for. Nothing promises that a large write outlasts its tab, so a
 * second tab looks for those.
 * @param {Origin[]} origins
 * @param {(work: (page: Page) => Promise<string[]>) => Promise<string[]>} inScratchTab
 * @param {BrowserContext} context
 * @returns {Promise<string[]>} What was lost.
 */
async function writeAside(origins, inScratchTab, context) {
  const lost = await inScratchTab((page) => writeOrigins(page, origins));
  const written = (/** @type {Origin} */ { origin }) => originsOf(context).get(origin).local.items;
  const large = origins.filter((saved) => measure(written(saved)).bytes > LARGE_WRITE_BYTES);
  if (large.length === 0) return lost;
  /** @param {Page} page */
  const check = (page) =>
    visitEach(page, large, async (saved, missed) => {
      const names = written(saved).map(({ name }) => name);
      const absent = (/** @type {string[]} */ all) =>
        all.filter((name) => localStorage.getItem(name) === null);
      const dropped = await evaluate(page.mainFrame(), absent, names);
      if (dropped.length)
        missed.push(`${valuesInWords('localStorage', dropped, saved.origin)} (it was not kept)`);
    });
  return [...lost, ...(await inScratchTab(check))];
}

module.exports = { addCookies, clearCookies, writeAside, writeOrigins };
