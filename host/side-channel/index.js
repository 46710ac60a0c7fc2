// The side channel's entry. Playwright MCP loads it with `--init-page` and runs it for every new tab.
// docs/side-channel.md describes the operations and the lines exchanged with the host.
'use strict';

const { within } = require('./blocking');
const session = require('./session');
const upstream = require('./upstream');
const wire = require('./wire');

const GREETING_TIMEOUT_MS = 3000;

/**
 * An operation answers undefined when there is no browser or tab to ask.
 * @type {Record<string, (args: any) => unknown>}
 */
const operations = {
  fields: (args) => require('./fields').fields(args),
  capture: (args) => require('./state').capture(args),
  restore: async (args) => {
    const restored = await require('./state').restore(args);
    session.announce();
    return restored;
  },
};

/** @param {import('./wire').Request} request */
async function answer({ id, operation, arguments: args }) {
  try {
    const ok = await operations[operation](args ?? {});
    wire.send('reply', ok === undefined ? { id, absent: true } : { id, ok });
  } catch (error) {
    wire.send('reply', { id, error: error instanceof Error ? error.message : String(error) });
  }
}

/** The call that starts the first browser is under way before this file loads, so its `begin` is asked for. */
const greeted = within(
  GREETING_TIMEOUT_MS,
  new Promise((resolve) => {
    wire.listen({
      begin: ({ skip }) => {
        upstream.skip(skip ?? []);
        resolve(undefined);
      },
      request: answer,
    });
    wire.send('hello');
  }),
);

/** @param {{page: import('playwright-core').Page}} tab */
exports.default = async ({ page }) => {
  session.add(page);
  await greeted;
};
