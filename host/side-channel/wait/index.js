// The `wait` operation: watches the current tab, frame by frame, until the latest action's effects are over.
'use strict';

const { setTimeout: sleep } = require('node:timers/promises');

const { action } = require('../action');
const adapter = require('../adapter');
const { BLOCKED, unlessBlocked } = require('../health/blocking');
const { LATE, within } = require('../shared/within');
const { host } = require('../host');
const probe = require('../probe');
const { MAX_URL_BYTES, presentable } = require('../reports');
const session = require('../session');
const { memoryOf } = require('../state/tabs');
const { visitsOf } = require('../state/visits');
const { STUCK, unlessStuck } = require('../health/stuck');
const { tabOf } = require('../tabs');
const { frameOf } = require('../traffic');
const { judge } = require('./verdict');

/**
 * @typedef {import('playwright-core').Page} Page
 * @typedef {import('./verdict').Busy} Busy
 * @typedef {typeof DEFAULTS} Thresholds
 */

/** For a caller that leaves some out. `settle` gives them all, and its manifest says what each means. */
const DEFAULTS = {
  cap_ms: 6000,
  timer_ms: 500,
  debounce_ms: 1000,
  navigation_timer_ms: 300,
  navigation_request_ms: 1000,
  departure_ms: 1000,
};
const MAX_CAP_MS = 60_000;
const MAX_BUSY_ITEMS = 20;

const USUAL_SLEEP_MS = 500;
/** Upstream looks at the page a little after its sleep has ended. */
const SLEEP_MARGIN_MS = 50;
/** How long changes with no known cause can hold the wait, beyond the horizon and the last known work. */
const UNEXPLAINED_CHANGES_MS = 250;
/** The least time that a child frame gets to answer in. */
const CHILD_FRAME_MS = 150;
/** The least length of a round, which matters when no frame can be asked. */
const ROUND_MS = 10;

/**
 * A frame is not asked while its next document is on the way, since it would answer only afterwards.
 * @param {Page} page
 */
function leavingFrames(page) {
  const open = [...tabOf(page).traffic.exchanges.values()].filter(({ answered, ended }) => !answered && !ended);
  return new Set(
    open.filter(({ request }) => request.isNavigationRequest()).map(({ request }) => frameOf(request)),
  );
}

/**
 * @param {Page} page
 * @param {number} windowMs
 * @param {Thresholds} thresholds
 */
async function askFrames(
  page,
  windowMs,
  { timer_ms: timerMs, debounce_ms: debounceMs, navigation_timer_ms: afterLoadMs },
) {
  const limits = action.navigates
    ? { shortMs: afterLoadMs, debounceMs: afterLoadMs, windowMs }
    : { shortMs: timerMs, debounceMs, windowMs };
  const leaving = leavingFrames(page);
  const frames = probe.framesOf(page).filter((frame) => !leaving.has(frame));
  const reports = await Promise.all(
    frames.map(async (frame) => {
      const asked = probe.report(frame, action.began, limits).catch(() => undefined);
      if (!frame.parentFrame()) return (await asked) ?? undefined;
      const report = await within(Math.max(windowMs, CHILD_FRAME_MS), asked);
      return report === LATE ? undefined : report;
    }),
  );
  return reports.filter((report) => report !== null);
}

/**
 * @param {number} started
 * @param {Thresholds} thresholds
 * @returns {Promise<Busy[]>}
 */
async function untilQuiet(started, thresholds) {
  const deadline = started + thresholds.cap_ms;
  const patience = { requestMs: thresholds.navigation_request_ms, departureMs: thresholds.departure_ms };
  let lastBusy = started;
  for (let page = session.livePage(); page && adapter.modals(page).length === 0; page = session.livePage()) {
    const [current, tab, asked] = [page, tabOf(page), performance.now()];
    const sleepMs = action.navigates
      ? 0
      : Math.max(USUAL_SLEEP_MS, host.config.timeouts?.settle ?? 0) + SLEEP_MARGIN_MS;
    // The last round gets its full length, so that only a page that is stuck is called so.
    const answer = unlessBlocked(page, () => askFrames(current, started + sleepMs - asked, thresholds));
    const reports = await within(Math.max(deadline - asked, CHILD_FRAME_MS * 2), unlessStuck(page, answer));
    if (reports === STUCK) return [{ kind: 'script' }];
    if (reports === LATE) return [{ kind: leavingFrames(page).has(page.mainFrame()) ? 'loading' : 'script' }];
    if (reports === BLOCKED && page === session.livePage()) return [];
    if (reports === BLOCKED) continue;

    const now = performance.now();
    const { committed, traffic } = tab;
    const scene = { now, began: action.began, started, sleepMs, asked, committed, reports, traffic };
    const { busy, leftBehind, lingering, horizon } = judge({
      ...scene,
      ...patience,
      loadAwaited: action.navigates,
    });
    if (busy.length > 0) lastBusy = now;
    const stirred =
      reports.some((report) => report?.stirred) && now < Math.max(horizon, lastBusy + UNEXPLAINED_CHANGES_MS);
    if (now >= deadline || !(busy.length > 0 || lingering || stirred || committed > asked))
      return [...busy, ...leftBehind];
    if (now - asked < ROUND_MS) await sleep(ROUND_MS - (now - asked));
  }
  return [];
}

/** @param {Partial<Thresholds>} given */
async function wait(given) {
  const thresholds = { ...DEFAULTS, ...given };
  for (const [name, value] of Object.entries(thresholds))
    if (name in DEFAULTS && !(typeof value === 'number' && value >= 0 && value <= MAX_CAP_MS))
      throw new Error(`${name} must be a number from 0 to ${MAX_CAP_MS}`);
  if (!session.livePage()) return undefined;
  const started = performance.now();
  const busy = await untilQuiet(started, thresholds);
  // A batch has no capture between its steps, so each is noted here.
  const used = session.livePage();
  if (used) {
    memoryOf(used).changed = true;
    visitsOf(used.context()).noteAction(used);
  }
  return {
    waited_ms: Math.round(performance.now() - started),
    busy: busy
      .slice(0, MAX_BUSY_ITEMS)
      .map((item) => ({ ...item, url: item.url && presentable(item.url, MAX_URL_BYTES) })),
  };
}

module.exports = { DEFAULTS, wait };
