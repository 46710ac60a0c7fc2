// Writes cookies, localStorage and IndexedDB, without any site hearing of it.
'use strict';

const { LATE, within } = require('./blocking');
const databases = require('./state-databases');
const { evaluate } = require('./state-evaluate');
const { originsOf } = require('./state-origins');
const { reason } = require('./state-reopen');
const { originOf } = require('./state-tabs');

/**
 * @typedef {import('playwright-core').BrowserContext} BrowserContext
 * @typedef {import('playwright-core').Cookie} Cookie
 * @typedef {import('playwright-core').Page} Page
 * @typedef {import('./state-origins').Origin} Origin
 */

const STORAGE_TIMEOUT_MS = 10_000;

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
  const domains = (await context.cookies())
    .map(({ domain }) => domain)
    .filter((domain) => sites.has(bare(domain)));
  for (const domain of new Set(domains)) await context.clearCookies({ domain });
}

/**
 * Runs in the page.
 * @param {import('./state-tabs').Item[]} items
 */
function writeLocalStorage(items) {
  localStorage.clear();
  for (const { name, value } of items) localStorage.setItem(name, value);
}

/**
 * Visits each origin in a tab that, for the while, gets an empty page for every request.
 * @param {Page} page
 * @param {Origin[]} origins
 * @param {string} [url] Where to visit the only origin, if the tab is to stay there.
 * @returns {Promise<string[]>} What was lost.
 */
async function writeOrigins(page, origins, url) {
  /** @param {Origin} saved */
  const write = async ({ origin, localStorage = [], indexedDB = [] }) => {
    if (!originOf(origin)) throw new Error('not an HTTP origin');
    await page.goto(url ?? `${originOf(origin)}/pwproxy-restore`, { waitUntil: 'commit' });
    await evaluate(page.mainFrame(), writeLocalStorage, localStorage);
    for (const database of indexedDB) {
      await evaluate(page.mainFrame(), databases.writeDatabase, database, databases.writingCallees);
    }
  };
  /** @param {import('playwright-core').Route} route */
  const answerEmpty = (route) =>
    route.fulfill({ contentType: 'text/html', body: EMPTY_PAGE }).catch(() => {});
  await page.route('**/*', answerEmpty);
  const deadline = Date.now() + STORAGE_TIMEOUT_MS;
  const lost = [];
  for (const saved of origins) {
    try {
      const left = deadline - Date.now();
      if (left <= 0 || (await within(left, write(saved))) === LATE) throw new Error('it took too long');
      originsOf(page.context()).remember(saved);
    } catch (error) {
      lost.push(`the storage of ${saved.origin} (${reason(error)})`);
    }
  }
  await page.unroute('**/*', answerEmpty);
  return lost;
}

module.exports = { addCookies, clearCookies, writeOrigins };
