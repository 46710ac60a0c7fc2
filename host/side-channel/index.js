// The side channel's entry. Playwright MCP loads it with `--init-page` and runs it for every new tab.
// docs/side-channel.md describes the operations and the lines exchanged with the host.
'use strict';

const action = require('./action');
const { within } = require('./blocking');
const fields = require('./fields');
const look = require('./look');
const { shortenNaming } = require('./naming');
const probe = require('./probe');
const pulse = require('./pulse');
const { reportDownload, reportOn } = require('./reports');
const session = require('./session');
const state = require('./state');
const { tabOf } = require('./tabs');
const { sendTreesAsText } = require('./tree-transfer');
const upstream = require('./upstream');
const { wait } = require('./wait');
const wire = require('./wire');

/**
 * @typedef {import('playwright-core').BrowserContext} BrowserContext
 * @typedef {import('playwright-core').Page} Page
 */

const GREETING_TIMEOUT_MS = 3000;

/**
 * An operation answers undefined when there is no browser or tab to ask.
 * @type {Record<string, (args: any) => unknown>}
 */
const operations = {
  status: look.status,
  snapshot: look.snapshot,
  changes: look.changes,
  screenshot: look.screenshot,
  wait,
  fields: fields.fields,
  capture: state.capture,
  restore: async (args) => {
    const restored = await state.restore(args);
    session.announce();
    return restored;
  },
};

/** @param {import('./wire').Request} request */
async function answer({ id, operation, arguments: args }) {
  try {
    if (!Object.hasOwn(operations, operation)) {
      throw new Error(
        `there is no operation "${operation}"; there are ${Object.keys(operations).join(', ')}`,
      );
    }
    const ok = await pulse.watched(operations[operation](args ?? {}));
    wire.send('reply', ok === undefined ? { id, absent: true } : { id, ok });
  } catch (error) {
    wire.send('reply', {
      id,
      error: upstream.redact(error instanceof Error ? error.message : String(error)),
    });
  }
}

/** The call that starts the first browser is under way before this file loads, so its `begin` is asked for. */
const greeted = within(
  GREETING_TIMEOUT_MS,
  new Promise((resolve) => {
    wire.listen({
      begin: (call) => {
        upstream.begin(call);
        action.begin(call.tool);
        resolve(undefined);
      },
      request: answer,
    });
    wire.send('hello');
  }),
);

/** @param {Page} page */
function watchPage(page) {
  upstream.adapt(page);
  shortenNaming(page);
  sendTreesAsText(page);
  const { traffic } = tabOf(page);
  page.on('download', (download) => traffic.follow(reportDownload(download)));
  page.on('popup', (popup) => traffic.follow(popup.waitForLoadState('domcontentloaded')));
  session.add(page);
  fields.watch(page);
  state.watch(page);
}

/**
 * Later tabs are taken from the context's own event, which comes before anything happens in them.
 * @param {BrowserContext} context
 */
async function watchContext(context) {
  context.pages().forEach(watchPage);
  context.on('page', watchPage);
  // This fails only if the browser is closing, which upstream reports in its own words.
  await Promise.allSettled([reportOn(context), probe.install(context)]);
}

/** @type {WeakMap<BrowserContext, Promise<void>>} */
const watched = new WeakMap();

/** @param {{page: Page}} tab */
exports.default = async ({ page }) => {
  const context = page.context();
  if (!watched.has(context)) watched.set(context, watchContext(context));
  await Promise.all([greeted, watched.get(context)]);
};
