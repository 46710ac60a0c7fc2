// The probe is a script in every frame that knows what the page is still working on.
// This file sends it there and asks it; the files beside it are its parts.
'use strict';

const { randomUUID } = require('node:crypto');

const { unlessBlocked } = require('../health/blocking');
const { within } = require('../shared/within');
const { installProbe } = require('./main');

/**
 * @typedef {import('playwright-core').Frame} Frame
 * @typedef {import('./main').Report} Report
 */

/** Names the probe's symbol on `window`, and its lines in stack traces. */
const NAME = 'pwproxy-probe';
/** Starts the names of the events in which it talks to page scripts. */
const KEY = randomUUID();
const OWN_FRAME = new RegExp(`[ (@]${NAME}:\\d+:\\d+\\)?$`);
const INSTALL_TIMEOUT_MS = 1000;

/** A page can replace these later. */
const KEPT_GLOBALS = 'Map, Set, WeakMap, WeakRef, WeakSet';

const PARTS = {
  ...require('./animations'),
  ...require('./causes'),
  ...require('./departures'),
  ...require('./document'),
  ...require('./jobs'),
  ...require('./listeners'),
  ...require('./results'),
  ...require('./scrolls'),
  ...require('./work'),
};

const SOURCE = `(() => {
'use strict';
const { ${KEPT_GLOBALS} } = window;
(${installProbe})('${NAME}', '${KEY}', { ${Object.entries(PARTS).map(([name, part]) => `${name}: ${part}`)} });
})()
//# sourceURL=${NAME}
`;

/** @type {WeakMap<Frame, {document: string, offset: number}>} How far each document's clock is ahead of ours, at least. */
const clocks = new WeakMap();

/**
 * A frame without an address has not begun to load, and would leave a question open until it does.
 * @param {import('playwright-core').Page} page
 */
function framesOf(page) {
  return page.frames().filter((frame) => frame.url() !== '' || frame === page.mainFrame());
}

/** @param {import('playwright-core').BrowserContext} context */
async function install(context) {
  await context.addInitScript(SOURCE);
  const present = context
    .pages()
    .map((page) =>
      unlessBlocked(page, () => Promise.allSettled(framesOf(page).map((frame) => frame.evaluate(SOURCE)))),
    );
  await within(INSTALL_TIMEOUT_MS, Promise.all(present));
}

/**
 * @param {Frame} frame
 * @param {'report' | 'version'} method
 * @param {object} [question]
 * @returns {Promise<any>} Undefined if the frame has no probe.
 */
function ask(frame, method, question) {
  return frame.evaluate(`this[Symbol.for('${NAME}')]?.${method}(${JSON.stringify(question) ?? ''})`);
}

/**
 * @param {Frame} frame
 * @param {number} began When the action began, on our clock.
 * @param {Omit<import('./main').Question, 'document' | 'since'>} limits
 * @returns {Promise<Report | null | undefined>} Null if the frame runs no scripts.
 */
async function report(frame, began, limits) {
  const known = clocks.get(frame);
  /** @type {Report | null | undefined} */
  const answer = await ask(frame, 'report', {
    ...limits,
    document: known?.document,
    since: began + (known?.offset ?? 0),
  });
  if (answer) clocks.set(frame, { document: answer.document, offset: answer.clock - performance.now() });
  return answer;
}

/**
 * @param {Frame} frame
 * @returns {Promise<string | undefined>}
 */
function version(frame) {
  return ask(frame, 'version');
}

/** @param {string} stack */
function withoutOwnFrames(stack) {
  if (!stack.includes(NAME)) return stack;
  return stack
    .split('\n')
    .filter((line) => !OWN_FRAME.test(line))
    .join('\n');
}

module.exports = { KEY, NAME, framesOf, install, report, version, withoutOwnFrames };
