// Puts saved state into the browser: cookies and storage first, and only then the tabs.
'use strict';

const { LATE, within } = require('./blocking');
const session = require('./session');
const { VERSION } = require('./state-capture');
const databases = require('./state-databases');
const { evaluate } = require('./state-evaluate');
const { originsOf } = require('./state-origins');
const { reason, reopen } = require('./state-reopen');
const { BLANK, memoryOf, originOf } = require('./state-tabs');
const upstream = require('./upstream');

/**
 * @typedef {import('playwright-core').BrowserContext} BrowserContext
 * @typedef {import('playwright-core').Page} Page
 * @typedef {import('./state').State} State
 * @typedef {import('./state').Tab} Tab
 * @typedef {import('./state-origins').Origin} Origin
 */

const STORAGE_TIMEOUT_MS = 10_000;

/**
 * @param {string} text
 * @returns {Required<Pick<State, 'cookies' | 'origins' | 'tabs' | 'omitted'>> & State}
 */
function parse(text) {
  const state = { cookies: [], origins: [], tabs: [], omitted: [], ...JSON.parse(text) };
  if (state.version > VERSION) throw new Error(`its format, version ${state.version}, needs a newer pwproxy`);
  for (const list of ['cookies', 'origins', 'tabs', 'omitted']) {
    const kind = list === 'omitted' ? 'string' : 'object';
    if (!Array.isArray(state[list]) || state[list].some((/** @type {unknown} */ item) => !item || typeof item !== kind)) {
      throw new Error(`its \`${list}\` is not a list of ${kind}s`);
    }
  }
  return state;
}

/**
 * The browser takes all cookies or none, so after a refusal each is offered alone.
 * @param {BrowserContext} context
 * @param {NonNullable<State['cookies']>} cookies
 * @returns {Promise<string[]>} What was lost.
 */
async function addCookies(context, cookies) {
  const add = (/** @type {typeof cookies} */ some) => context.addCookies(some).then(() => true, () => false);
  if (await add(cookies)) return [];
  const added = await Promise.all(cookies.map((cookie) => add([cookie])));
  return cookies.filter((_, at) => !added[at]).map(({ name, domain }) => `the cookie "${name}" of ${domain}`);
}

/**
 * Signs out of the sites that a login is for, and of no others: the browser may be the user's own.
 * @param {BrowserContext} context
 * @param {ReturnType<typeof parse>} login
 */
async function clearCookies(context, { cookies, origins }) {
  const hosts = origins.flatMap(({ origin }) => (originOf(origin) ? new URL(origin).hostname : []));
  const bare = (/** @type {unknown} */ domain) => String(domain).replace(/^\./, '');
  const sites = new Set([...hosts, ...cookies.map(({ domain }) => bare(domain))]);
  const domains = (await context.cookies()).map(({ domain }) => domain).filter((domain) => sites.has(bare(domain)));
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
 * Visits each origin in a tab that gets an empty page for every request, so no site hears of it.
 * @param {Page} scratch
 * @param {Origin[]} origins
 * @returns {Promise<string[]>} What was lost.
 */
async function writeOrigins(scratch, origins) {
  /** @param {Origin} saved */
  const write = async ({ origin, localStorage = [], indexedDB = [] }) => {
    if (!originOf(origin)) throw new Error('not an HTTP origin');
    await scratch.goto(`${originOf(origin)}/pwproxy-restore`, { waitUntil: 'commit' });
    await evaluate(scratch.mainFrame(), writeLocalStorage, localStorage);
    for (const database of indexedDB) {
      await evaluate(scratch.mainFrame(), databases.writeDatabase, database, databases.writingCallees);
    }
  };
  await scratch.route('**/*', (route) => route.fulfill({ contentType: 'text/html', body: '' }).catch(() => {}));
  const deadline = Date.now() + STORAGE_TIMEOUT_MS;
  const lost = [];
  for (const saved of origins) {
    try {
      const left = deadline - Date.now();
      if (left <= 0 || (await within(left, write(saved))) === LATE) throw new Error('it took too long');
      originsOf(scratch.context()).remember(saved);
    } catch (error) {
      lost.push(`the storage of ${saved.origin} (${reason(error)})`);
    }
  }
  return lost;
}

/**
 * Pairs saved tabs with those that are still open: a crashed renderer leaves the others running, and
 * a browser that upstream only attached to outlives it.
 * @param {Tab[]} tabs
 * @param {Page[]} live
 */
function survivors(tabs, live) {
  const free = new Set(live);
  /** @param {(page: Page) => boolean} test */
  const take = (test) => [...free].find((page) => test(page) && free.delete(page));
  const byId = tabs.map((tab) => take((page) => memoryOf(page).id === tab.id));
  return tabs.map((tab, at) => byId[at] ?? take((page) => page.url() !== BLANK && page.url() === (tab.posted ?? tab.url)));
}

/**
 * @param {object} args
 * @param {string} args.state
 * @param {boolean} [args.login] Replace what the browser has for these sites, and open only the current tab.
 * @param {boolean} [args.viewport]
 * @param {boolean} [args.tabs]
 */
async function restore({ state: text, login = false, viewport = true, tabs: withTabs = true }) {
  const context = session.context();
  if (!context) return undefined;
  const state = parse(text);
  const { browser } = originsOf(context);
  const tabs = state.tabs.filter((tab) => withTabs && (tab.current || !login));

  const before = session.pages().filter((page) => page.context() === context);
  const live = before.filter((page) => !session.hasCrashed(page));
  const kept = login ? [] : survivors(tabs, live);
  const spares = live.filter((page) => page.url() === BLANK && !kept.includes(page) && !memoryOf(page).sessionStorage.size);
  const replaced = live.filter((page) => login && tabs.length > 0 && page === session.currentPage() && !spares.includes(page));

  // What a browser has kept is newer than any checkpoint of it.
  const intact = !login && state.browser === browser;
  const inUse = new Set(login ? [] : live.map((page) => originOf(page.url())));
  const origins = intact ? [] : state.origins.filter(({ origin }) => !inUse.has(origin));
  const lost = intact ? [] : [...state.omitted];
  const storage = async () => {
    if (login) await clearCookies(context, state);
    if (!intact) lost.push(...(await addCookies(context, state.cookies)));
    if (scratch) lost.push(...(await writeOrigins(scratch, origins)));
  };
  const open = async () => {
    const pages = [];
    for (const at of tabs.keys()) pages.push(kept[at] ?? spares.shift() ?? (await context.newPage()));
    return pages;
  };
  // The page that a login replaces must not write over it, or see it.
  await Promise.all(replaced.map((page) => page.goto(BLANK, { timeout: 1000 }).catch(() => {})));
  const scratch = origins.length ? (spares.shift() ?? (await context.newPage())) : undefined;
  const [pages] = await Promise.all([open(), storage()]);
  await close(context, [...before.filter(session.hasCrashed), ...replaced, ...(scratch ? [scratch] : [])]);

  const loads = tabs.map((tab, at) => (kept[at] ? [] : reopen(pages[at], tab, viewport && !login)));
  lost.push(...(await Promise.all(loads)).flat());
  if (session.context() !== context) throw new Error('the browser closed again');
  const crashed = pages.filter(session.hasCrashed);
  await close(context, crashed);
  const current = pages[tabs.findIndex((tab) => tab.current)] ?? pages[0];
  if (current && !current.isClosed()) await upstream.select(current);
  return { browser, tabs: pages.length - crashed.length, crashed: crashed.length > 0, lost };
}

/**
 * Closes tabs, but leaves the browser one: some browsers end with their last.
 * @param {BrowserContext} context
 * @param {Page[]} pages
 */
async function close(context, pages) {
  if (context.pages().every((page) => pages.includes(page))) await context.newPage();
  await Promise.all(pages.map((page) => page.close().catch(() => {})));
}

module.exports = { restore };
