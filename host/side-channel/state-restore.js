// Puts saved state into the browser: cookies and storage first, and only then the tabs.
'use strict';

const action = require('./action');
const session = require('./session');
const { VERSION } = require('./state-capture');
const { originsOf } = require('./state-origins');
const { reopen } = require('./state-reopen');
const { addCookies, clearCookies, writeOrigins } = require('./state-storage');
const { BLANK, memoryOf, originOf } = require('./state-tabs');
const upstream = require('./upstream');
const { wait } = require('./wait');

/**
 * @typedef {import('playwright-core').BrowserContext} BrowserContext
 * @typedef {import('playwright-core').Page} Page
 * @typedef {import('./state').State} State
 * @typedef {import('./state').Tab} Tab
 * @typedef {import('./state-origins').Origin} Origin
 */

const LEAVE_TIMEOUT_MS = 1000;
const QUIET_TIMEOUT_MS = 3000;

/**
 * @param {string} text
 * @returns {Required<Pick<State, 'cookies' | 'origins' | 'tabs' | 'omitted'>> & State}
 */
function parse(text) {
  const state = { cookies: [], origins: [], tabs: [], omitted: [], ...JSON.parse(text) };
  if (state.version > VERSION) throw new Error(`its format, version ${state.version}, needs a newer pwproxy`);
  for (const list of ['cookies', 'origins', 'tabs', 'omitted']) {
    const kind = list === 'omitted' ? 'string' : 'object';
    if (
      !Array.isArray(state[list]) ||
      state[list].some((/** @type {unknown} */ item) => !item || typeof item !== kind)
    ) {
      throw new Error(`its \`${list}\` is not a list of ${kind}s`);
    }
  }
  return state;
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
  return tabs.map(
    (tab, at) => byId[at] ?? take((page) => page.url() !== BLANK && page.url() === (tab.posted ?? tab.url)),
  );
}

/**
 * A new tab costs more than all the rest, so an origin is written in a tab that is bound for it.
 * Only the others need a scratch tab.
 * @param {Origin[]} origins
 * @param {{page: Page, url: string}[]} homes
 * @param {() => Promise<Page>} take
 * @returns {Promise<string[]>[]} What was lost.
 */
function writeStorage(origins, homes, take) {
  /** @type {Origin[]} */
  const homeless = [];
  const writes = origins.flatMap((saved) => {
    const home = homes.find(({ url }) => originOf(url) === saved.origin);
    if (!home) homeless.push(saved);
    return home ? [writeOrigins(home.page, [saved], home.url)] : [];
  });
  const inScratchTab = async () => {
    const scratch = await take();
    return writeOrigins(scratch, homeless).finally(() => close(scratch.context(), [scratch]));
  };
  return homeless.length ? [...writes, inScratchTab()] : writes;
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
  const spares = live.filter(
    (page) => page.url() === BLANK && !kept.includes(page) && !memoryOf(page).sessionStorage.size,
  );
  const replaced = live.filter(
    (page) => login && tabs.length > 0 && page === session.currentPage() && !spares.includes(page),
  );
  const take = async () => spares.shift() ?? (await context.newPage());

  // The page that a login replaces must not write over it, or see it.
  await Promise.all(replaced.map((page) => page.goto(BLANK, { timeout: LEAVE_TIMEOUT_MS }).catch(() => {})));
  /** @type {Page[]} */
  const pages = [];
  for (const at of tabs.keys()) pages.push(kept[at] ?? (await take()));

  const lost = [];
  // What a browser has kept is newer than any checkpoint of it.
  if (login || state.browser !== browser) {
    if (login) await clearCookies(context, state);
    const inUse = new Set(login ? [] : live.map((page) => originOf(page.url())));
    const origins = state.origins.filter(({ origin }) => !inUse.has(origin));
    const homes = pages.map((page, at) => ({ page, url: tabs[at].url })).filter((_, at) => !kept[at]);
    const losses = await Promise.all([
      addCookies(context, state.cookies),
      ...writeStorage(origins, homes, take),
    ]);
    lost.push(...state.omitted, ...losses.flat());
  }
  await close(context, [...before.filter(session.hasCrashed), ...replaced]);

  action.begin('browser_navigate');
  const loads = tabs.map((tab, at) => (kept[at] ? [] : reopen(pages[at], tab, viewport && !login)));
  lost.push(...(await Promise.all(loads)).flat());
  if (session.context() !== context) throw new Error('the browser closed again');
  const crashed = pages.filter(session.hasCrashed);
  await close(context, crashed);
  const current = pages[tabs.findIndex((tab) => tab.current)] ?? pages[0];
  if (current && !current.isClosed()) {
    await upstream.select(current);
    // An application that fetches its content has shown nothing yet.
    await wait({ cap_ms: QUIET_TIMEOUT_MS });
  }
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
