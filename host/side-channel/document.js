// What is known of the current tab's document, and how to put a question to it that may never be answered.
'use strict';

const { action } = require('./action');
const adapter = require('./adapter');
const { unlessBlocked } = require('./health/blocking');
const { within } = require('./shared/within');
const { host } = require('./host');
const session = require('./session');
const { unlessStuck } = require('./health/stuck');
const { tabOf } = require('./tabs');

/**
 * @typedef {import('playwright-core').Page} Page
 * @typedef {typeof import('./health/blocking').BLOCKED} Blocked
 * @typedef {typeof import('./health/stuck').STUCK} Stuck
 */

const ATTEMPTS = 10;
/** How long lesser questions may hold up an answer. */
const BRIEF_MS = 500;

const REPLACED = Symbol('replaced');

function knownStatus() {
  const current = session.currentPage();
  if (!current) return undefined;
  const describe = (/** @type {Page} */ page) => ({
    url: host.redact(page.url()),
    title: host.redact(tabOf(page).title),
  });
  const { document, request } = tabOf(current);
  return {
    document,
    ...describe(current),
    http_status: request?.existingResponse()?.status() || null,
    tabs: session.pages().map((page) => ({ ...describe(page), current: page === current })),
    modals: adapter.modals(current).map((modal) => ({ ...modal, message: host.redact(modal.message) })),
  };
}

/** @type {WeakSet<import('playwright-core').Frame>} */
const woken = new WeakSet();

/**
 * A frame that has not loaded (a lazy one, say) gets a script context only when something reaches
 * into it. A question to it would wait for that until it timed out.
 * @param {Page} page
 */
function wakeUnloadedFrames(page) {
  const unloaded = page.frames().filter((frame) => frame.url() === '' && frame.parentFrame() && !woken.has(frame));
  const wake = async (/** @type {import('playwright-core').Frame} */ frame) => {
    woken.add(frame);
    const element = await frame.frameElement();
    await element
      .evaluate((owner) => void Reflect.get(owner, 'contentWindow').document)
      .finally(() => element.dispose());
  };
  void Promise.allSettled(unloaded.map(wake));
}

const refreshed = { after: '', at: -Infinity };

/**
 * Learns the tools that the page offers and the titles of the other tabs. It is waited for only when
 * an action may have changed them, since a page that changes them by itself has no moment to keep to.
 * @param {Page} page
 */
async function refreshSurroundings(page) {
  const after = `${action.count} ${tabOf(page).document}`;
  const isDue = after !== refreshed.after;
  if (!isDue && performance.now() - refreshed.at < BRIEF_MS) return;
  Object.assign(refreshed, { after, at: performance.now() });
  const others = session.pages().filter((other) => other !== page && !session.hasCrashed(other));
  const all = Promise.allSettled([
    adapter.refreshPageTools(page),
    ...others.map((other) => unlessBlocked(other, () => other.title())),
  ]);
  if (isDue) await within(BRIEF_MS, all);
}

/**
 * @template T
 * @param {Page} page
 * @param {(page: Page) => Promise<T>} ask
 * @param {number} [silenceMs]
 * @returns {Promise<T | Blocked | typeof REPLACED | Stuck>}
 */
async function askOnce(page, ask, silenceMs) {
  const tab = tabOf(page);
  const { document } = tab;
  let onReplaced = () => {};
  /** @type {Promise<typeof REPLACED>} */
  const replaced = new Promise((resolve) => (onReplaced = () => resolve(REPLACED)));
  tab.once('document', onReplaced);
  try {
    const answer = await unlessBlocked(page, () =>
      Promise.race([unlessStuck(page, ask(page), silenceMs), replaced]),
    );
    return tab.document === document ? answer : REPLACED;
  } finally {
    tab.off('document', onReplaced);
  }
}

/**
 * Asks the current tab, and again if another document or tab takes its place meanwhile. So the answer
 * belongs to what `knownStatus` says next. There is none without a tab.
 * @template T
 * @param {(page: Page) => Promise<T>} ask
 * @param {number} [silenceMs] How long the page may be silent before it counts as stuck.
 * @returns {Promise<T | undefined | Blocked | Stuck>}
 */
async function askDocument(ask, silenceMs) {
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const page = session.livePage();
    if (!page) return undefined;
    const answer = await askOnce(page, ask, silenceMs);
    if (answer !== REPLACED && page === session.livePage()) return answer;
  }
  throw new Error('the page keeps loading new documents, so it could not be read');
}

module.exports = { BRIEF_MS, askDocument, knownStatus, refreshSurroundings, wakeUnloadedFrames };
