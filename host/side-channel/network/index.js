// Holds one session's browser to its network rules. docs/policy.md says what is covered, and how.
'use strict';

const adapter = require('../adapter');
const { Gate } = require('./gate');
const { behindGate, checkCanEnforce } = require('./launch');
const { Reports } = require('./reports');
const { stopRequests } = require('./requests');
const { Rules, SOCKET } = require('./rules');

/**
 * @typedef {import('./gate').Passage} Passage
 * @typedef {import('./requests').Request} Request
 * @typedef {import('./rules').Ruling} Ruling
 * @typedef {Pick<import('../adapter').Upstream, 'startBrowser'>} Starter
 */

const MOST_HOLDS = 50;

class Enforcer {
  #rules = new Rules([]);
  /** @type {{browser: import('playwright-core').Browser, gate: Gate, stop: Awaited<ReturnType<typeof stopRequests>>} | undefined} */
  #running;
  /** @type {Promise<unknown>} Nothing passes the gate until the browser has been told of the latest rules. */
  #applied = Promise.resolve();
  /** @type {Map<number, (mayGo: boolean) => void>} */
  #holds = new Map();
  #lastHold = 0;

  /** @param {(caught: object) => void} tell */
  constructor(tell) {
    this.reports = new Reports(tell, () => this.#rules);
  }

  get hasRules() {
    return this.#rules.lists.length > 0;
  }

  /** @param {import('./rules').List[]} lists */
  setRules(lists) {
    this.#rules = new Rules(lists);
    if (!this.#running) return;
    const { browser, gate, stop } = this.#running;
    gate.cut((passage) => ['deny', 'hold'].includes(this.#rulingOf(passage).verdict));
    this.#applied = stop(this.#rules.needs).catch(() => browser.close());
  }

  /** @type {(id: number, mayGo: boolean) => void} */
  release(id, mayGo) {
    this.#holds.get(id)?.(mayGo);
    this.#holds.delete(id);
  }

  /** @type {(upstream: Starter) => Starter} */
  around(upstream) {
    return { startBrowser: (config, options) => this.#start(upstream, config, options) };
  }

  /** @type {(upstream: Starter, config: any, options: object) => Promise<import('playwright-core').Browser>} */
  async #start(upstream, config, options) {
    checkCanEnforce(config);
    const gate = new Gate(
      {
        admits: (passage) => this.#applied.then(() => this.#admitsPassage(passage)),
        onUnreachable: ({ url }, error) => this.reports.noteUnreachable(url, error),
      },
      config.proxyBehindGate,
    );
    const start = async () => {
      const browser = await upstream.startBrowser(behindGate(config, await gate.listen()), options);
      browser.once('disconnected', () => {
        gate.close();
        if (this.#running?.browser === browser) this.#running = undefined;
      });
      try {
        const stop = await stopRequests(browser, (request) => this.#admitsRequest(request));
        this.#running = { browser, gate, stop };
        await stop(this.#rules.needs);
        return browser;
      } catch (error) {
        await browser.close();
        throw error;
      }
    };
    const starting = start();
    this.#applied = starting.catch(() => gate.close());
    return starting;
  }

  /** @param {Passage} passage */
  #rulingOf({ url, isSocket }) {
    if (!isSocket) return this.#rules.ofOrigin(url);
    return url.protocol === 'https:' ? this.#rules.ofSecureSocket(url) : this.#rules.ofRequest(SOCKET, url);
  }

  /** @param {Passage} passage */
  #admitsPassage(passage) {
    const { url, isSocket } = passage;
    const ruling = this.#rulingOf(passage);
    if (isSocket)
      return this.#follow(ruling, {
        method: SOCKET,
        url,
        content: () => ({ body: '', digest: `${SOCKET} ${url}` }),
      });
    if (ruling.verdict !== 'allow') this.reports.noteConnection(ruling, url);
    return ruling.verdict !== 'deny';
  }

  /** @param {Request} request */
  #admitsRequest(request) {
    return this.#follow(this.#rules.ofRequest(request.method, request.url), request);
  }

  /** @type {(ruling: Ruling, request: Request) => boolean | Promise<boolean>} */
  #follow(ruling, request) {
    if (ruling.verdict === 'allow') return true;
    const { method, url } = request;
    if (ruling.verdict === 'hold' && this.#holds.size < MOST_HOLDS) return this.#hold(ruling, request);
    const verdict = ruling.verdict === 'note' ? 'note' : 'deny';
    this.reports.report({ ...ruling, verdict }, method, url);
    return verdict === 'note';
  }

  /** @type {(ruling: Ruling, request: Request) => Promise<boolean>} */
  async #hold(ruling, { method, url, content }) {
    const id = ++this.#lastHold;
    const pages = this.#running?.browser.contexts().flatMap((context) => context.pages()) ?? [];
    const page = pages.find(adapter.isCurrent)?.url() ?? '';
    this.reports.tell(ruling, method, url, { ...content(), id, page });
    const isAllowed = await new Promise((resolve) => this.#holds.set(id, resolve));
    return isAllowed && this.#rules.ofRequest(method, url).verdict !== 'deny';
  }
}

module.exports = { Enforcer };
