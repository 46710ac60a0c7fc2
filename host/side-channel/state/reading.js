// Reads storage from the tabs that are open, without opening or focusing any, and notes what it misses.
'use strict';

const { action } = require('../action');
const { unlessBlocked } = require('../health/blocking');
const { within } = require('../shared/within');
const { areaOf, readAreas } = require('./areas');
const { originsOf } = require('./origins');
const { memoryOf, originOf } = require('./tabs');
const { visitsOf } = require('./visits');

/**
 * @typedef {import('playwright-core').Frame} Frame
 * @typedef {import('playwright-core').Page} Page
 * @typedef {import('./areas').Area} Area
 * @typedef {import('./origins').Origins} Origins
 * @typedef {WeakMap<Frame, {since: number, done: Promise<unknown>}>} Owed
 */

/** The next call waits for a capture, so a page that takes longer keeps its last good state. */
const PATIENCE_MS = 500;
/** The last capture must fit in the time that the host gives a session to end. */
const THOROUGH_PATIENCE_MS = 8000;

/** @type {Record<'storage' | 'databases', Owed>} The readings that frames have yet to answer. */
const owed = { storage: new WeakMap(), databases: new WeakMap() };

/**
 * @param {Frame} frame
 * @param {string | undefined} origin
 * @param {Origins} origins
 */
async function readStorage(frame, origin, origins) {
  const memory = memoryOf(frame.page());
  const isTop = !frame.parentFrame();
  const { sessionStorage } = memory;
  const slotsOf = (/** @type {string} */ name) => {
    const local = {
      get: () => origins.get(name).local,
      set: (/** @type {Area} */ area) => origins.update(name, { local: area }),
    };
    const session = {
      get: () => sessionStorage.get(name) ?? areaOf(),
      set: (/** @type {Area} */ area) =>
        void (area.items.length || area.unread.length
          ? sessionStorage.set(name, area)
          : sessionStorage.delete(name)),
    };
    return isTop ? { local, session } : { local };
  };
  if (isTop) memory.changed = false;
  const { url, scroll, complete } = await readAreas(frame, origin, origin ? slotsOf(origin) : {});
  if (isTop && url === memory.url && !memory.posted) memory.scroll = scroll;
  if (origin) origins.update(origin);
  return complete;
}

/**
 * Starts a reading once the frame owes no earlier one. An answer that comes late serves the next capture.
 * @param {Owed} owing
 * @param {Frame} frame
 * @param {number} patienceMs
 * @param {() => Promise<boolean>} read
 * @returns {Promise<boolean>} Whether it was read in time.
 */
async function attempt(owing, frame, patienceMs, read) {
  const deadline = performance.now() + patienceMs;
  const reading = async () => {
    const earlier = owing.get(frame);
    // A frame that has had all this time already is not waited for again and again.
    if (earlier) await within(Math.max(earlier.since + patienceMs - performance.now(), 0), earlier.done);
    if (owing.has(frame)) return false;
    const done = read()
      .catch(() => false)
      .finally(() => owing.delete(frame));
    owing.set(frame, { since: performance.now(), done });
    return within(Math.max(deadline - performance.now(), 0), done);
  };
  return (await unlessBlocked(frame.page(), reading)) === true;
}

/**
 * Reads every tab, and one frame of each origin.
 * @param {Page[]} pages
 * @param {boolean} thorough
 * @returns {Promise<boolean>} Whether all the tabs were read.
 */
async function readPages(pages, thorough) {
  if (pages.length === 0) return true;
  const [origins, visits] = [originsOf(pages[0].context()), visitsOf(pages[0].context())];
  const patienceMs = thorough ? THOROUGH_PATIENCE_MS : PATIENCE_MS;
  const tops = pages.map((page) => page.mainFrame());
  const seen = new Set();
  const readings = [...new Set([...tops, ...pages.flatMap((page) => page.frames())])].map(async (frame) => {
    const origin = originOf(frame.url());
    const isTop = tops.includes(frame);
    const isFirst = origin && !seen.has(origin);
    seen.add(origin);
    if ((!isTop && !isFirst) || (origin && !visits.hasUrl(origin))) return true;
    if (isFirst) origins.closeGaps(origin);
    const [storage, databases] = await Promise.all([
      attempt(owed.storage, frame, patienceMs, () => readStorage(frame, origin, origins)),
      !isFirst ||
        attempt(owed.databases, frame, patienceMs, () => origins.readDatabases(frame, origin, thorough)),
    ]);
    if (origin && !(storage && databases)) origins.miss(origin, storage ? 'databases' : 'unread');
    return (storage && databases) || !isTop;
  });
  return (await Promise.all(readings)).every(Boolean);
}

/**
 * Only open tabs are read, so what a page stores on its way out is missed.
 * @param {Page} page
 */
function watchDepartures(page) {
  const memory = memoryOf(page);
  let shown = originOf(page.url());
  /** @param {string | undefined} next */
  const moveTo = (next) => {
    const mayHaveStored = memory.changed || !action.navigates;
    if (shown && shown !== next && mayHaveStored) originsOf(page.context()).miss(shown, 'left');
    shown = next;
    memory.changed = true;
  };
  page.on('framenavigated', (frame) => frame.parentFrame() || moveTo(originOf(page.url())));
  page.once('close', () => moveTo(undefined));
}

module.exports = { readPages, watchDepartures };
