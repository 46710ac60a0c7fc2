// Tells the host what the rules have caught. The gate sees connections and cannot say whose they are, so
// the pages' own requests are taken from Playwright.
'use strict';

/**
 * @typedef {import('./rules').Rules} Rules
 * @typedef {import('./rules').Ruling} Ruling
 */

/** A page that tries without pause must not fill the audit trail. */
const [MOST_IN_PERIOD, PERIOD_MS] = [100, 60_000];
/** By then Playwright has told of the request that a connection was for. */
const ATTRIBUTION_MS = 500;
const MAX_URL_LENGTH = 4000;

class Reports {
  #period = { requests: new Set(), origins: new Set(), since: 0 };
  /** @type {Map<string, string>} The system's error, by origin. */
  #unreachable = new Map();
  #send;
  #rules;

  /**
   * @param {(caught: object) => void} send
   * @param {() => Rules} rules
   */
  constructor(send, rules) {
    this.#send = send;
    this.#rules = rules;
  }

  /** From now on a request is reported again, although it was before. */
  beginPeriod() {
    this.#period = { requests: new Set(), origins: new Set(), since: performance.now() };
  }

  /** @param {import('playwright-core').BrowserContext} context */
  watch(context) {
    /** @type {(request: import('playwright-core').Request, hasFailed: boolean) => void} */
    const hear = (request, hasFailed) => {
      if (!request.url().startsWith('http')) return;
      const url = new URL(request.url());
      const ruling = this.#rules().ofOrigin(url);
      const error = hasFailed && this.#unreachable.get(url.origin);
      if (ruling.verdict === (hasFailed ? 'deny' : 'note')) this.report(ruling, request.method(), url);
      if (error) this.report({ ...ruling, verdict: 'allow', reason: error }, request.method(), url);
    };
    context.on('request', (request) => hear(request, false));
    context.on('requestfailed', (request) => hear(request, true));
  }

  /** @type {(url: URL, error: NodeJS.ErrnoException) => void} */
  noteUnreachable({ origin }, error) {
    this.#unreachable.set(origin, error.code ?? error.message);
    setTimeout(() => this.#unreachable.delete(origin), ATTRIBUTION_MS * 4);
  }

  /** @type {(ruling: Ruling, url: URL) => void} */
  noteConnection(ruling, { origin }) {
    const period = this.#period;
    setTimeout(() => period.origins.has(origin) || this.report(ruling, '', new URL(origin)), ATTRIBUTION_MS);
  }

  /** @type {(ruling: Ruling, method: string, url: URL) => void} */
  report(ruling, method, url) {
    if (performance.now() > this.#period.since + PERIOD_MS) this.beginPeriod();
    const [{ requests, origins }, key] = [
      this.#period,
      `${ruling.verdict} ${method} ${url.origin}${url.pathname}`,
    ];
    if (requests.has(key) || requests.size >= MOST_IN_PERIOD) return;
    requests.add(key);
    origins.add(url.origin);
    this.tell(ruling, method, url);
  }

  /** @type {(ruling: Ruling, method: string, url: URL, more?: object) => void} */
  tell(ruling, method, url, more) {
    this.#send({ ...ruling, ...more, method, url: url.href.slice(0, MAX_URL_LENGTH) });
  }
}

module.exports = { Reports };
