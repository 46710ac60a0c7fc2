// Puts saved state into the browser: cookies and storage first, and only then the tabs.
// A recovery in a borrowed browser reopens the agent's tabs and does no more.
'use strict';

const action = require('../action');
const adapter = require('../adapter');
const { within } = require('../shared/within');
const { withoutSecrets } = require('../fields');
const { host } = require('../host');
const session = require('../session');
const { VERSION } = require('./capture');
const { takeStandIns } = require('./crash');
const { originsOf } = require('./origins');
const { adopt, reopen } = require('./reopen');
const { addCookies, clearCookies, writeAside, writeOrigins } = require('./storage');
const { survivors, targetOf } = require('./survivors');
const { BLANK, memoryOf, originOf } = require('./tabs');
const { visitsOf } = require('./visits');
const { wait } = require('../wait');

/**
 * @typedef {import('playwright-core').BrowserContext} BrowserContext
 * @typedef {import('playwright-core').Page} Page
 * @typedef {import('./index').State} State
 * @typedef {Required<Pick<State, 'cookies' | 'origins' | 'tabs' | 'omitted'>> & State} Parsed
 * @typedef {import('./origins').Origin} Origin
 * @typedef {object} Options
 * @property {boolean} [login] Replace what the browser has for these sites, and open only the current tab.
 * @property {boolean} [viewport]
 * @property {boolean} [tabs]
 * @property {'current' | number} [leave] The tab that the next call leaves or closes. Its page is not loaded.
 */

const LEAVE_TIMEOUT_MS = 1000;
const QUIET_TIMEOUT_MS = 3000;

/** @param {Options & {state: string}} args */
async function restore({ state, ...options }) {
  const context = session.context();
  return context && putBack(context, parse(state), options);
}

/**
 * @param {string} text
 * @returns {Parsed}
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
 * @param {BrowserContext} context
 * @param {Parsed} state
 * @param {Options} options
 */
async function putBack(context, state, { login = false, viewport = true, tabs: withTabs = true, leave }) {
  const [origins, visits] = [originsOf(context), visitsOf(context)];
  const mayWrite = login || host.isOurs;
  // What a browser has kept is newer than any checkpoint of it.
  const isSameBrowser = !login && state.browser === origins.browser;
  visits.add(state.visited ?? []);
  if (login) visits.add(state.origins.map(({ origin }) => origin));

  const tabs = state.tabs.filter((tab) => withTabs && (tab.current || !login));
  const toLeave = tabs.find((tab, at) => (leave === 'current' ? tab.current : leave === (tab.index ?? at)));
  const standIns = await takeStandIns(context);
  const before = session.pages().filter((page) => page.context() === context);
  const live = before.filter((page) => !session.hasCrashed(page));
  const kept = login ? [] : await survivors(tabs, live, toLeave);
  const spares = live.filter((page) => !kept.includes(page) && (standIns.includes(page) || isSpare(page)));
  const replaced = live.filter(
    (page) =>
      login &&
      tabs.length > 0 &&
      page === session.currentPage() &&
      visits.hasTab(page) &&
      !spares.includes(page),
  );
  const take = async () => spares.shift() ?? (await context.newPage());

  // The page that a login replaces must not write over it, or see it.
  await within(LEAVE_TIMEOUT_MS, Promise.allSettled(replaced.map((page) => page.goto(BLANK))));
  /** @type {{tab: import('./index').Tab, page: Page, loads: boolean}[]} */
  const opened = [];
  for (const [at, tab] of tabs.entries()) {
    const survivor = kept[at];
    if (survivor) adopt(survivor, tab);
    else opened.push({ tab, page: await take(), loads: tab !== toLeave });
  }
  const pages = tabs.flatMap((tab, at) => kept[at] ?? opened.find((it) => it.tab === tab)?.page ?? []);

  const lost = [];
  if (mayWrite && !isSameBrowser) {
    if (login) await clearCookies(context, state);
    const homes = opened.filter(({ loads }) => loads).map(({ tab, page }) => ({ page, url: tab.url }));
    const losses = await Promise.all([
      addCookies(context, state.cookies),
      ...writeStorage(context, state.origins, homes, login ? [] : live, take),
    ]);
    lost.push(...losses.flat(), ...state.omitted);
    // The tabs that passed through these origins to write them stored nothing else.
    for (const { origin } of state.origins) origins.closeGaps(origin);
    if (state.visited && !login)
      lost.push('the sites of the earlier browser that this session did not visit');
  } else if (!isSameBrowser) {
    // They are read again as they are opened. Until then, later checkpoints keep what this one knew.
    for (const saved of state.origins) if (state.visited?.includes(saved.origin)) origins.remember(saved);
  }
  const dead = before.filter((page) => session.hasCrashed(page) && visits.hasTab(page));
  await close(context, [...dead, ...replaced]);

  action.begin('browser_navigate');
  visits.add(opened.map(({ tab }) => tab.url));
  for (const page of pages) visits.claim(page);
  const reopenings = opened.map(({ tab, page, loads }) =>
    reopen(page, tab, { loads, resizes: viewport && !login, mayWrite }),
  );
  lost.unshift(...(await Promise.all(reopenings)).flat());
  if (session.context() !== context) throw new Error('the browser closed again');
  for (const { page } of opened) visits.noteAction(page);

  const crashed = pages.filter(session.hasCrashed);
  await close(context, crashed);
  const selected = login || leave === 'current' ? undefined : await selectedAmong(live, state);
  let current = selected ?? pages[tabs.findIndex((tab) => tab.current)] ?? pages[0];
  // Upstream starts in the first tab, which the next call must not take from a person.
  if (!host.isOurs && !login && (!current || current.isClosed())) current = await take();
  if (current && !current.isClosed()) {
    await adapter.select(current);
    await close(
      context,
      spares.filter((page) => standIns.includes(page)),
    );
    // An application that fetches its content has shown nothing yet.
    await wait({ cap_ms: QUIET_TIMEOUT_MS });
  }
  const left = opened.find(({ loads }) => !loads);
  return {
    browser: origins.browser,
    tabs: pages.length - crashed.length,
    crashed: crashed.length > 0,
    lost,
    survivors: pages.length - opened.length,
    written: mayWrite && !isSameBrowser,
    borrowed: !host.isOurs,
    left: left && { url: withoutSecrets(String(left.tab.url)), index: session.pages().indexOf(left.page) },
  };
}

/**
 * Whether a saved tab can be loaded into this one. A borrowed browser has such a tab only if it has just
 * started, or if upstream opened one for want of any.
 * @param {Page} page
 */
function isSpare(page) {
  const isNew = page === session.currentPage() && page === session.pages().at(-1);
  return page.url() === BLANK && !memoryOf(page).sessionStorage.size && (host.isOurs || isNew);
}

/**
 * The person's tab that the agent had selected, if it is still open.
 * @param {Page[]} live
 * @param {State} state
 */
async function selectedAmong(live, { selected }) {
  const targets = selected ? await Promise.all(live.map(targetOf)) : [];
  return live.find((_, at) => selected && targets[at]?.id === selected.id);
}

/**
 * A new tab costs more than all the rest, so an origin is written in a tab that is bound for it.
 * Only the others need a scratch tab.
 * @param {BrowserContext} context
 * @param {Origin[]} origins
 * @param {{page: Page, url: string}[]} homes
 * @param {Page[]} running The tabs whose storage must not change under them.
 * @param {() => Promise<Page>} take
 * @returns {(string[] | Promise<string[]>)[]} What was lost.
 */
function writeStorage(context, origins, homes, running, take) {
  const inUse = new Set(running.map((page) => originOf(page.url())));
  /** @type {Origin[]} */
  const homeless = [];
  const writes = origins.map((saved) => {
    if (inUse.has(saved.origin))
      return [`the storage of ${saved.origin} (a tab has it open, and keeps its own)`];
    const home = homes.find(({ url }) => originOf(url) === saved.origin);
    if (!home) homeless.push(saved);
    return home ? writeOrigins(home.page, [saved], home.url) : [];
  });
  /** @param {(page: Page) => Promise<string[]>} work */
  const inScratchTab = async (work) => {
    const scratch = await take();
    return work(scratch).finally(() => close(context, [scratch]));
  };
  return homeless.length ? [...writes, writeAside(homeless, inScratchTab, context)] : writes;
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
