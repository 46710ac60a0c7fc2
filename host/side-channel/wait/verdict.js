// Decides, from what a tab has reported, whether to go on waiting. Times are by `performance.now()`.
//
// Work that plainly belongs to the action and will end is waited for up to the cap. Work that may
// never end (loops, streams, replies) is waited for as long as upstream would have slept: to the
// horizon. So nothing is missed that upstream would show, and nothing endless costs more than there.
'use strict';

/**
 * @typedef {import('../traffic').Exchange} Exchange
 * @typedef {import('../probe/main').Report} Report
 * @typedef {{kind: string, method?: string, url?: string}} Busy
 */

/**
 * @typedef {object} Scene
 * @property {number} now
 * @property {number} began When the action began.
 * @property {number} started When the wait began.
 * @property {number} sleepMs The length of upstream's sleep after this action.
 * @property {number} asked When the frames were asked.
 * @property {number} committed When the top document arrived.
 * @property {number} requestMs A request that a new document makes may be a long poll, and gets this long.
 * @property {number} departureMs How long a navigation, tab, download or file chooser may take to be reported.
 * @property {boolean} loadAwaited Whether upstream has already waited for `load`.
 * @property {(Report | undefined)[]} reports One for each frame; undefined if it did not answer.
 * @property {import('../traffic').Traffic} traffic
 */

/** Requests that are alike and this far apart are a poll, and not one burst. */
const POLL_GAP_MS = 50;

/** @param {Exchange} exchange */
const isScripted = ({ request }) => ['fetch', 'xhr'].includes(request.resourceType());

/**
 * The address that the page asked for, before any redirect.
 * @param {Exchange} exchange
 */
function addressOf({ request }) {
  let first = request;
  for (let earlier = first.redirectedFrom(); earlier; earlier = first.redirectedFrom()) first = earlier;
  return first.url();
}

/**
 * What the rounds of one poll have in common; they differ in counters and times.
 * @param {Exchange} exchange
 */
function shapeOf({ request }) {
  const body = request.postDataBuffer()?.toString('latin1', 0, 1000) ?? '';
  return `${request.method()} ${request.url()} ${body}`.replace(/\d+/g, '');
}

/**
 * The requests that the action caused, less the later rounds of any poll that it started.
 * @param {Scene} scene
 * @param {Report[]} reports
 */
function causedExchanges({ began, started, sleepMs, traffic }, reports) {
  const background = new Set(reports.flatMap((report) => report.background));
  const isBackground = (/** @type {Exchange} */ exchange) =>
    !exchange.request.isNavigationRequest() && background.has(addressOf(exchange));
  /** @type {Map<string, number>} */
  const firstOfShape = new Map();
  return [...traffic.exchanges.values()].filter((exchange) => {
    if (exchange.started < began || isBackground(exchange)) return false;
    const shape = shapeOf(exchange);
    const first = firstOfShape.get(shape) ?? exchange.started;
    firstOfShape.set(shape, first);
    return exchange.started <= Math.max(started + sleepMs, first + POLL_GAP_MS);
  });
}

/**
 * When upstream would have answered: after one sleep, the requests made in it, and another sleep.
 * @param {Scene} scene
 * @param {Exchange[]} caused
 */
function horizonOf({ started, sleepMs }, caused) {
  const firstSleepEnd = started + sleepMs;
  const early = caused.filter((exchange) => exchange.started <= firstSleepEnd);
  if (sleepMs === 0 || early.length === 0 || early.some(({ request }) => request.isNavigationRequest())) {
    return firstSleepEnd;
  }
  return Math.max(firstSleepEnd, ...early.map(({ ended }) => ended ?? 0)) + sleepMs;
}

/**
 * Whether the action opened a channel, or wrote to a server that has one open, so that its result
 * may be pushed at any moment.
 * @param {Scene} scene
 * @param {Exchange[]} caused
 */
function expectsPush({ began, reports, traffic }, caused) {
  if (reports.some((report) => report?.openedChannel)) return true;
  if (traffic.peerStarted >= began || caused.some(({ subscribes, ended }) => subscribes && !ended)) return true;
  const listens = [...traffic.exchanges.values()].some(
    (exchange) => !exchange.ended && exchange.started < began && (exchange.subscribes || isScripted(exchange)),
  );
  return (
    (listens || traffic.openSockets > 0) &&
    caused.some((sent) => isScripted(sent) && sent.request.method() !== 'GET')
  );
}

/**
 * @param {Scene} scene
 * @returns {{busy: Busy[], leftBehind: Busy[], lingering: boolean, horizon: number}} `busy` holds
 *   the wait up to the cap; `leftBehind` is only worth telling; `lingering` holds it without a word.
 */
function judge(scene) {
  const { now, began, started, sleepMs, asked, committed, traffic } = scene;
  const reports = scene.reports.filter((report) => report !== undefined);
  const caused = causedExchanges(scene, reports);
  const horizon = horizonOf(scene, caused);
  const unread = new Set(reports.flatMap((report) => report.unread));
  const outOfPatience = (/** @type {number} */ since) => now > Math.max(since, started) + scene.requestMs;

  /** @type {Busy[]} */
  const busy = [];
  /** @type {Busy[]} */
  const leftBehind = [];
  for (const exchange of caused) {
    const { request, answered, ended, subscribes } = exchange;
    if (ended || subscribes || (answered && unread.has(addressOf(exchange)))) continue;
    const ofNewDocument = committed >= began && (isScripted(exchange) || scene.loadAwaited);
    const givenUp = ofNewDocument && exchange.started >= committed && outOfPatience(exchange.started);
    (givenUp ? leftBehind : busy).push({ kind: 'request', method: request.method(), url: request.url() });
  }
  if (reports.some((report) => report.loading)) {
    (scene.loadAwaited && outOfPatience(committed) ? leftBehind : busy).push({ kind: 'loading' });
  }
  if (reports.some((report) => report.timers)) busy.push({ kind: 'timers' });
  if (reports.some((report) => report.animations)) busy.push({ kind: 'animations' });
  // An empty shell is waiting for something, even if that is a request that would otherwise be given up.
  const awaitsData =
    reports.some((report) => report.isShell) && (leftBehind.length > 0 || traffic.openSockets > 0);
  if (awaitsData || reports.some((report) => report.working)) busy.push({ kind: 'working' });
  if (reports.some((report) => report.growing)) leftBehind.push({ kind: 'changes' });

  const departureDue = (/** @type {Report} */ { departureAgoMs }) =>
    departureAgoMs < scene.departureMs && traffic.departed < asked - departureAgoMs;
  // Up to the horizon, the probe's own report covers what follows from a script's request.
  const endedUnseen = (/** @type {Exchange} */ exchange) =>
    (exchange.ended ?? -Infinity) > asked && !(isScripted(exchange) && now < horizon);
  const lingering =
    reports.some((report) => now + report.nextInMs < horizon || departureDue(report)) ||
    caused.some(endedUnseen) ||
    (now < horizon && reports.length < scene.reports.length) ||
    (now < started + sleepMs &&
      (expectsPush(scene, caused) || traffic.diverted > Math.max(began, traffic.departed))) ||
    [...traffic.sideline].some((entry) => entry.started >= began && now < entry.started + scene.departureMs);
  return { busy, leftBehind, lingering, horizon };
}

module.exports = { judge };
