// Reads the browser's state from the tabs that are open, without opening, focusing or waiting on any.
'use strict';

const { createHash } = require('node:crypto');
const { BLOCKED, LATE, unlessBlocked, within } = require('./blocking');
const { withoutSecrets } = require('./fields');
const session = require('./session');
const { evaluate } = require('./state-evaluate');
const { originsOf } = require('./state-origins');
const { BLANK, memoryOf, originOf } = require('./state-tabs');

/**
 * @typedef {import('playwright-core').Frame} Frame
 * @typedef {import('playwright-core').Page} Page
 * @typedef {import('./state-origins').Origins} Origins
 */

const VERSION = 1;

/** The next call waits for a capture, so a page that is busy for longer keeps its last good state. */
const PATIENCE_MS = 500;
const THOROUGH_PATIENCE_MS = 2000;
const COOKIES_TIMEOUT_MS = 5000;

/** @type {Record<'storage' | 'databases', WeakSet<Frame>>} The frames that have yet to answer an earlier capture. */
const awaited = { storage: new WeakSet(), databases: new WeakSet() };

/**
 * Runs in the page.
 * @param {{top: boolean}} options
 */
function readStorage({ top }) {
  /** @param {Storage} storage */
  const items = (storage) =>
    Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? '')
      .sort()
      .map((name) => ({ name, value: storage.getItem(name) ?? '' }));
  const scroll = top ? { x: Math.round(scrollX), y: Math.round(scrollY) } : undefined;
  const place = { origin: self.origin, url: location.href, scroll };
  try {
    return { ...place, storage: { local: items(localStorage), session: items(sessionStorage) } };
  } catch {
    // Sandboxed frames and data: URLs have no storage.
    return { ...place, storage: undefined };
  }
}

/**
 * @param {Frame} frame
 * @param {Origins} origins
 */
async function readFrame(frame, origins) {
  const { origin, url, scroll, storage } = await evaluate(frame, readStorage, { top: !frame.parentFrame() });
  const memory = memoryOf(frame.page());
  if (scroll && url === memory.url && !memory.posted) memory.scroll = scroll;
  if (!storage || !originOf(origin)) return;
  origins.update(origin, { localStorage: storage.local });
  if (scroll && storage.session.length) memory.sessionStorage.set(origin, storage.session);
  else if (scroll) memory.sessionStorage.delete(origin);
}

/**
 * Starts a reading, unless the frame still owes one. An answer that comes late serves the next capture.
 * @param {WeakSet<Frame>} owing
 * @param {Frame} frame
 * @param {() => Promise<void>} read
 * @returns {Promise<boolean>} Whether it was read.
 */
async function attempt(owing, frame, read) {
  if (owing.has(frame)) return false;
  const reading = () => {
    owing.add(frame);
    return read().finally(() => owing.delete(frame));
  };
  return (await unlessBlocked(frame.page(), reading).catch(() => BLOCKED)) !== BLOCKED;
}

/**
 * Reads every tab, and one frame of each origin.
 * @param {Page[]} pages
 * @param {Origins} origins
 * @param {boolean} thorough
 * @returns {Promise<boolean>} Whether all the tabs were read.
 */
async function readPages(pages, origins, thorough) {
  const tops = pages.map((page) => page.mainFrame());
  const seen = new Set();
  const readings = [];
  for (const frame of new Set([...tops, ...pages.flatMap((page) => page.frames())])) {
    const origin = originOf(frame.url());
    const isTop = tops.includes(frame);
    const isFirst = origin && !seen.has(origin);
    seen.add(origin);
    if (!isTop && !isFirst) continue;
    const storage = attempt(awaited.storage, frame, () => readFrame(frame, origins));
    readings.push(storage.then((read) => read || !isTop));
    if (isFirst) {
      const databases = attempt(awaited.databases, frame, () =>
        origins.readDatabases(frame, origin, thorough),
      );
      readings.push(databases.then(() => true));
    }
  }
  const outcomes = await within(thorough ? THOROUGH_PATIENCE_MS : PATIENCE_MS, Promise.all(readings));
  return outcomes !== LATE && outcomes.every(Boolean);
}

/**
 * @param {Page} page
 * @param {boolean} current
 * @returns {import('./state').Tab}
 */
function savedTab(page, current) {
  const { id, url, posted, scroll, sessionStorage } = memoryOf(page);
  return {
    id,
    url,
    current,
    posted,
    scroll,
    viewport: page.viewportSize() ?? undefined,
    sessionStorage: [...sessionStorage].map(([origin, items]) => ({ origin, items })),
  };
}

/**
 * `state` is left out if its digest is `since`. It is JSON text, which nobody on the way has to parse.
 * @param {{since?: string, thorough?: boolean}} args
 */
async function capture({ since, thorough = false }) {
  const context = session.context();
  if (!context) return undefined;
  const origins = originsOf(context);
  const ours = () => session.pages().filter((page) => page.context() === context);
  const live = ours().filter((page) => !session.hasCrashed(page));
  const [cookies, complete] = await Promise.all([
    within(COOKIES_TIMEOUT_MS, context.cookies()),
    readPages(live, origins, thorough),
  ]);
  if (session.context() !== context) return undefined;
  if (cookies === LATE) throw new Error('the browser did not answer');

  const pages = ours();
  const current = pages.find((page) => page === session.currentPage()) ?? pages.at(0);
  const tabs = pages.map((page) => savedTab(page, page === current));
  const stored = origins.saved();
  if (pages.length < session.pages().length) stored.omitted.push('the tabs of isolated contexts');
  const viewport = current?.viewportSize() ?? undefined;
  const state = JSON.stringify({
    version: VERSION,
    browser: origins.browser,
    cookies,
    ...stored,
    viewport,
    tabs,
  });
  const digest = createHash('sha256').update(state).digest('base64');
  const shown = tabs.find((tab) => tab.current);
  return {
    browser: origins.browser,
    digest,
    complete,
    url: withoutSecrets(shown?.posted ?? shown?.url ?? BLANK),
    state: digest === since ? undefined : state,
  };
}

module.exports = { VERSION, capture };
