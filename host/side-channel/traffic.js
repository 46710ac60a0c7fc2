// What each tab has sent and received. Times are by `performance.now()`.
'use strict';

const { action } = require('./action');

/**
 * @typedef {import('playwright-core').Page} Page
 * @typedef {import('playwright-core').Request} Request
 */

/**
 * @typedef {object} Exchange
 * @property {Request} request
 * @property {number} started
 * @property {number} [answered]
 * @property {number} [ended]
 * @property {boolean} [subscribes] It is an event stream, which is not meant to end.
 */

/** Of the requests that are never seen to end, only so many are remembered. */
const MAX_EXCHANGES = 2000;

/** Requests whose body the page acts on. For the rest, an answer is the end. */
const WITH_BODY = new Set(['document', 'eventsource', 'fetch', 'script', 'stylesheet', 'xhr']);

class Traffic {
  /** @type {Map<Request, Exchange>} Those of the latest action, and older ones that are still open. */
  exchanges = new Map();
  /** Rises with everything that arrives, since each can run the page's code. */
  arrivals = 0;
  openSockets = 0;
  /** When a socket or a worker was last started. */
  peerStarted = -Infinity;
  /** When a navigation, tab, download or file chooser last came about. */
  departed = -Infinity;
  /** When a navigation last ended without a document, as one does that becomes a download. */
  diverted = -Infinity;
  /** @type {Set<{started: number}>} Downloads being saved, and new tabs being loaded. */
  sideline = new Set();
  #prunedFor = 0;

  /** @param {Page} page */
  constructor(page) {
    page.on('request', (request) => this.#start(request));
    page.on('response', (response) => this.#answer(response));
    page.on('requestfinished', (request) => this.#end(request));
    page.on('requestfailed', (request) => {
      if (request.isNavigationRequest() && /abort|download/i.test(request.failure()?.errorText ?? '')) {
        this.diverted = performance.now();
      }
      this.#end(request);
    });
    page.on('framedetached', (frame) => this.abandon(frame));
    page.on('worker', () => (this.peerStarted = performance.now()));
    page.on('websocket', (socket) => {
      this.peerStarted = performance.now();
      this.openSockets++;
      socket.on('framereceived', () => this.arrivals++);
      socket.once('close', () => (this.openSockets = Math.max(0, this.openSockets - 1)));
    });
    page.on('filechooser', () => (this.departed = performance.now()));
  }

  /**
   * Notes a download or a new tab, until `work` settles.
   * @param {Promise<unknown>} work
   */
  follow(work) {
    const entry = { started: (this.departed = performance.now()) };
    const done = () => this.sideline.delete(entry);
    this.sideline.add(entry);
    work.then(done, done);
  }

  /**
   * Ends the requests of a document that is gone, for which no event may come.
   * @param {import('playwright-core').Frame | undefined} frame Undefined stands for the whole tab.
   * @param {Request} [except]
   */
  abandon(frame, except) {
    if (!frame) this.openSockets = 0;
    for (const { request, ended } of this.exchanges.values()) {
      if (ended || request === except) continue;
      if (!frame || frameOf(request) === frame) this.#end(request);
    }
  }

  /** @param {Request} request */
  #start(request) {
    const started = performance.now();
    if (request.isNavigationRequest()) this.departed = started;
    if (request.resourceType() === 'ping') return;
    if (this.#prunedFor !== action.began || this.exchanges.size >= MAX_EXCHANGES) this.#prune();
    this.exchanges.set(request, { request, started, subscribes: request.resourceType() === 'eventsource' });
  }

  #prune() {
    this.#prunedFor = action.began;
    let excess = this.exchanges.size - MAX_EXCHANGES / 2;
    for (const [request, { started, ended }] of this.exchanges) {
      if (excess-- > 0 || (ended && started < action.began)) this.exchanges.delete(request);
    }
  }

  /** @param {import('playwright-core').Response} response */
  #answer(response) {
    const request = response.request();
    const exchange = this.exchanges.get(request);
    if (!exchange) return;
    this.arrivals++;
    exchange.answered = performance.now();
    // A stream that answers a POST is a result written piece by piece, and does end.
    const streams = response.headers()['content-type']?.startsWith('text/event-stream');
    exchange.subscribes ||= streams && request.method() === 'GET';
    if (!WITH_BODY.has(request.resourceType())) this.#end(request);
  }

  /** @param {Request} request */
  #end(request) {
    this.arrivals++;
    const exchange = this.exchanges.get(request);
    if (exchange) exchange.ended ??= performance.now();
  }
}

/**
 * A service worker's request has no frame, and neither has a new tab's first.
 * @param {Request} request
 */
function frameOf(request) {
  try {
    return request.frame();
  } catch {
    return undefined;
  }
}

module.exports = { Traffic, frameOf };
