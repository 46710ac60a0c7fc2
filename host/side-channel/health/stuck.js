// A script that never yields leaves every question to its page open. This finds such a page, and ends
// the waits that Playwright would not.
'use strict';

const { unlessBlocked } = require('./blocking');
const { surround } = require('../shared/surround');
const { LATE, within } = require('../shared/within');

/**
 * @typedef {import('playwright-core').Page} Page
 * @typedef {{since: number, answer: Promise<void>}} Question
 * @typedef {{askTitle: () => Promise<string>, title: string, open?: Question}} Line
 */

/** Stands for the answer of a page that has been silent for too long. */
const STUCK = Symbol('stuck');

const STUCK_MS = 10_000;
/** Work that takes this long is a reason to ask. */
const SLOW_MS = 500;
/** However long a page has been silent, it gets this long: a dialog may just have let it go. */
const GRACE_MS = 250;

/** @type {WeakMap<Page, Line>} */
const lines = new WeakMap();

/**
 * The title is the question, because Playwright answers it itself while the next document is on its way.
 * @param {Line} line
 */
function ask(line) {
  const hear = async () => {
    line.title = await line.askTitle().catch(() => line.title);
    line.open = undefined;
  };
  return (line.open ??= { since: performance.now(), answer: hear() });
}

/**
 * Waits until the page answers, or has been silent for `limitMs` in all. A dialog is no silence.
 * @param {Page} page
 */
async function isStuck(page, limitMs = STUCK_MS) {
  const line = lines.get(page);
  if (!line) return false;
  const { since, answer } = ask(line);
  const left = Math.max(since + limitMs - performance.now(), GRACE_MS);
  return (await unlessBlocked(page, () => within(left, answer))) === LATE;
}

/**
 * Waits for work in a page for as long as the page answers. A later failure is dropped.
 * @template T
 * @param {Page} page
 * @param {Promise<T>} work
 * @returns {Promise<T | typeof STUCK>}
 */
async function unlessStuck(page, work, limitMs = STUCK_MS) {
  for (;;) {
    const done = await within(SLOW_MS, work);
    if (done !== LATE) return done;
    if (await Promise.race([work.then(() => false), isStuck(page, limitMs)])) return STUCK;
  }
}

/**
 * Puts an end to those of a page's methods that have no timeout, or a longer one than a call has.
 * @param {Page} page
 */
function watch(page) {
  /** @type {Line} */
  const line = { askTitle: page.title.bind(page), title: '' };
  lines.set(page, line);
  // Upstream asks every tab for its title after every call, even the one that closes another.
  page.title = () => isStuck(page).then(() => line.title);

  /** @param {() => Promise<unknown>} run */
  const giveUp = async (run) => {
    const result = await unlessStuck(page, run());
    if (result === STUCK) throw new Error('The call was given up. It may still take effect.');
    return result;
  };
  surround(page, ['evaluate', 'pdf', 'setViewportSize'], giveUp);
  surround(page.keyboard, ['down', 'up', 'press', 'type', 'insertText'], giveUp);
  surround(page.mouse, ['down', 'up', 'move', 'click', 'wheel'], giveUp);
  // The next document of the same site would wait for the same thread, and look like a slow server.
  surround(page, ['goto', 'reload', 'goBack', 'goForward'], async (run) => {
    if (await isStuck(page)) throw new Error('The page could not be left.');
    return giveUp(run);
  });
  // Some browsers end with their last tab, and a recovery would then load the stuck page again.
  surround(page, ['close'], async (run) => {
    const isSilent = line.open && performance.now() - line.open.since >= STUCK_MS;
    if (isSilent && page.context().pages().length === 1) await page.context().newPage();
    return run();
  });
}

module.exports = { STUCK, isStuck, unlessStuck, watch };
