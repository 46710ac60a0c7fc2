// The `capture` operation: the agent's cookies, storage and tabs, as text.
'use strict';

const { LATE, within } = require('../shared/within');
const { withoutSecrets } = require('../fields');
const { host } = require('../host');
const session = require('../session');
const { fit } = require('./limit');
const { originsOf } = require('./origins');
const { readPages } = require('./reading');
const { targetOf } = require('./survivors');
const { BLANK, memoryOf } = require('./tabs');
const { measure, patch, whole } = require('./text');
const { visitsOf } = require('./visits');

/**
 * @typedef {import('playwright-core').BrowserContext} BrowserContext
 * @typedef {import('playwright-core').Page} Page
 */

const VERSION = 1;
const COOKIES_TIMEOUT_MS = 5000;

/** @type {WeakMap<BrowserContext, import('./text').Base>} */
const bases = new WeakMap();

/**
 * @param {Page} page
 * @param {boolean} current
 * @returns {Promise<import('./index').Tab>}
 */
async function savedTab(page, current) {
  const { id, url, posted, scroll, sessionStorage } = memoryOf(page);
  const takenFrom = visitsOf(page.context()).takenFrom(page);
  return {
    id,
    index: session.pages().indexOf(page),
    current,
    ...(takenFrom ? { url: takenFrom } : { url, posted, scroll }),
    viewport: page.viewportSize() ?? undefined,
    sessionStorage: [...sessionStorage].map(([origin, { items }]) => ({ origin, items })),
    target: await targetOf(page),
  };
}

/**
 * @param {BrowserContext} context
 * @param {import('playwright-core').Cookie[]} cookies
 */
async function stateOf(context, cookies) {
  const [origins, visits] = [originsOf(context), visitsOf(context)];
  const pages = session.pages().filter((page) => page.context() === context);
  const current = pages.find((page) => page === session.currentPage()) ?? pages.at(0);
  const stored = origins.saved((origin) => visits.hasUrl(origin));
  if (pages.length < session.pages().length) stored.omitted.push('the tabs of isolated contexts');
  const tabs = await Promise.all(
    pages.filter((page) => visits.hasTab(page)).map((page) => savedTab(page, page === current)),
  );
  const state = {
    version: VERSION,
    browser: origins.browser,
    cookies: visits.cookiesAmong(cookies),
    ...stored,
    viewport: tabs.find((tab) => tab.current)?.viewport,
    tabs,
    visited: host.isOurs ? undefined : [...visits.origins],
    selected: current && !visits.hasTab(current) ? await targetOf(current) : undefined,
  };
  fit(state);
  return state;
}

/**
 * `state` is JSON text, which nobody on the way has to parse.
 * @param {object} args
 * @param {string} [args.since] The state is left out if this is its digest.
 * @param {string} [args.base] The `base` of the last answer that was saved. The state may then be a patch.
 * @param {boolean} [args.thorough]
 * @param {'action' | 'look'} [args.after] What the agent has just done in the current tab.
 */
async function capture({ since, base, thorough = false, after }) {
  const context = session.context();
  if (!context) return undefined;
  const visits = visitsOf(context);
  const used = session.livePage();
  if (used && after === 'action') visits.noteAction(used);
  if (used && after) visits.noteLook(used);
  visits.endAction();
  const readable = session
    .pages()
    .filter((page) => page.context() === context && !session.hasCrashed(page) && visits.hasTab(page));
  const [cookies, complete] = await Promise.all([
    within(COOKIES_TIMEOUT_MS, context.cookies()),
    readPages(readable, thorough),
  ]);
  if (session.context() !== context) return undefined;
  if (cookies === LATE) throw new Error('the browser did not answer');

  const state = await stateOf(context, cookies);
  const { digest } = measure(state);
  const shown = state.tabs.find((tab) => tab.current);
  const url = withoutSecrets(shown?.posted ?? shown?.url ?? BLANK);
  const answer = { browser: state.browser, digest, complete, url };
  if (digest === since) return answer;
  const last = bases.get(context);
  const written = (last && last.name === base && patch(state, last)) || whole(state);
  bases.set(context, written.base);
  return {
    ...answer,
    state: written.text,
    base: written.base.name,
    omitted: state.omitted,
    visited: state.visited,
  };
}

module.exports = { VERSION, capture };
