// The side channel of one session. The entry loads it anew for each context that it lends out.
// docs/side-channel.md describes the operations, and README.md the lines exchanged with the host.
'use strict';

const action = require('./action');
const adapter = require('./adapter');
const fields = require('./fields');
const { floodGate } = require('./health/flood');
const { followCurrentTab } = require('./health/foreground');
const { host } = require('./host');
const live = require('./live');
const look = require('./look');
const nodes = require('./script/nodes');
const typing = require('./live/person-typing');
const probe = require('./probe');
const pulse = require('./health/pulse');
const { reportDownload, reportFlood, reportOn } = require('./reports');
const { script } = require('./script');
const session = require('./session');
const { refuseEmptyScreenshots, resizeBetweenScreenshots } = require('./shared/screenshots');
const state = require('./state');
const { tabOf } = require('./tabs');
const { wait } = require('./wait');

/**
 * @typedef {import('playwright-core').BrowserContext} BrowserContext
 * @typedef {import('playwright-core').Page} Page
 * @typedef {{id: number, operation: string, arguments?: any, live?: boolean}} Request
 */

/**
 * An operation answers undefined when there is no browser or tab to ask.
 * @type {Record<string, (args: any) => unknown>}
 */
const operations = {
  status: look.status,
  snapshot: look.snapshot,
  changes: look.changes,
  screenshot: look.screenshot,
  script,
  wait,
  fields: fields.fields,
  capture: state.capture,
  restore: async (args) => {
    const restored = await state.restore(args);
    session.announce();
    return restored;
  },
  hooks: adapter.report,
};

/** @param {Request} request */
async function answer({ id, operation, arguments: args, live: isLive }) {
  // Only the host sets `live`, so no grant lets a plugin press keys or read what a person typed.
  const table = isLive ? live.operations : operations;
  try {
    if (!Object.hasOwn(table, operation)) {
      throw new Error(`there is no operation "${operation}"; there are ${Object.keys(table).join(', ')}`);
    }
    const ok = await pulse.watched(table[operation](args ?? {}));
    if (isLive || operation === 'restore') live.refresh();
    host.tell('reply', ok === undefined ? { id, absent: true } : { id, ok });
  } catch (error) {
    host.tell('reply', {
      id,
      error: host.redact(error instanceof Error ? error.message : String(error)),
    });
  }
}

const admitsMessage = floodGate(() => host.hasNeighbours(), reportFlood);

/** @param {Page} page */
function watchPage(page) {
  adapter.gateConsole(page, () => !typing.withholds() && admitsMessage());
  adapter.skipChores(page, host.call, host.latestCall);
  nodes.watch(page);
  refuseEmptyScreenshots(page);
  resizeBetweenScreenshots(page);
  const { traffic } = tabOf(page);
  page.on('download', (download) => traffic.follow(reportDownload(download)));
  page.on('popup', (popup) => traffic.follow(popup.waitForLoadState('domcontentloaded')));
  session.add(page);
  fields.watch(page);
  state.watch(page);
  live.watch(page);
}

/**
 * Later tabs are taken from the context's own event, which comes before anything happens in them.
 * @param {BrowserContext} context
 */
async function watchContext(context) {
  context.pages().forEach(watchPage);
  context.on('page', watchPage);
  context.once('close', followCurrentTab);
  // This fails only if the browser is closing, which upstream reports in its own words.
  await Promise.allSettled([reportOn(context), probe.install(context)]);
}

/** @type {WeakMap<BrowserContext, Promise<void>>} */
const watched = new WeakMap();

/**
 * Upstream acts in a tab only once this has settled.
 * @param {Page} page
 */
async function watch(page) {
  const checked = adapter.checkTab(page);
  const context = page.context();
  if (!watched.has(context) && !adapter.refusal()) {
    host.redact = adapter.redactor(page);
    watched.set(context, watchContext(context));
  }
  await Promise.all([checked, watched.get(context)]);
}

/** @param {import('./host').Attachment} attachment */
function attach(attachment) {
  Object.assign(host, attachment);
}

/** @param {string} tool */
function begin(tool) {
  action.begin(tool);
  followCurrentTab();
}

module.exports = { answer, attach, begin, finish: live.refresh, watch };
