// Which tabs and sites of a borrowed browser are the agent's. In a context of our own, all are.
'use strict';

const { action } = require('../action');
const { host } = require('../host');
const { BLANK, RELOADABLE, memoryOf, originOf } = require('./tabs');
const { frameOf } = require('../traffic');

/**
 * @typedef {import('playwright-core').BrowserContext} BrowserContext
 * @typedef {import('playwright-core').Page} Page
 * @typedef {{count: number, urls: string[], popups: Page[]}} Trail What a tab did during one action.
 */

class Visits {
  /** @type {Set<string>} The origins of the top documents that the agent has loaded or acted in. */
  origins = new Set();

  /** @type {WeakMap<Page, string>} The agent's tabs, and where it last had each. */
  #tabs = new WeakMap();

  /** @type {WeakMap<Page, Trail>} */
  #trails = new WeakMap();

  /** The latest action during which a tab closed, which makes some other tab the current one. */
  #closing = -1;

  /** The latest action that is over. What a tab has done since may be a person's doing. */
  #over = action.navigates ? -1 : action.count;

  /** @param {Page} page */
  watch(page) {
    if (host.isOurs) return;
    page.on('request', (request) => {
      const loadsTab = request.isNavigationRequest() && frameOf(request) === page.mainFrame();
      if (loadsTab) this.#trailOf(page).urls.push(request.url());
    });
    page.on('popup', (popup) => this.#trailOf(page).popups.push(popup));
    page.once('close', () => (this.#closing = action.count));
  }

  /** @param {Page} page */
  #trailOf(page) {
    const known = this.#trails.get(page);
    const trail = known?.count === action.count ? known : { count: action.count, urls: [], popups: [] };
    this.#trails.set(page, trail);
    return trail;
  }

  /**
   * A look makes no tab the agent's, but in one that is, the site that it shows counts as visited.
   * @param {Page} page
   */
  noteLook(page) {
    if (!host.isOurs && this.#tabs.has(page)) this.claim(page);
  }

  /**
   * Call this just after an action, with the current tab. To select a tab is not to use it.
   * @param {Page} page
   */
  noteAction(page) {
    if (host.isOurs || this.#over === action.count) return;
    const { urls, popups } = this.#trailOf(page);
    // A navigation that became a download has left a person's page as it was.
    const arrived = (/** @type {string} */ url) => originOf(url) === originOf(page.url());
    const actedIn = !action.navigates || urls.some(arrived) || /^(about|data|chrome-error):/.test(page.url());
    if (!this.#tabs.has(page) && (!actedIn || this.#closing === action.count)) return;
    for (const tab of [page, ...popups]) this.claim(tab, this.#trailOf(tab).urls);
  }

  endAction() {
    this.#over = action.count;
  }

  /**
   * Makes a tab the agent's, with the site that it shows and those that it came by.
   * @param {Page} page
   * @param {string[]} [urls]
   */
  claim(page, urls = []) {
    this.add([page.url(), ...urls]);
    // Behind an error page stands the URL before it, which may be a person's.
    const { url } = memoryOf(page);
    this.#tabs.set(page, this.hasUrl(url) ? url : (this.#tabs.get(page) ?? BLANK));
  }

  /** @param {string[]} urls */
  add(urls) {
    for (const origin of urls.flatMap((url) => originOf(url) ?? [])) this.origins.add(origin);
  }

  /** @param {Page} page */
  hasTab(page) {
    return host.isOurs || this.#tabs.has(page);
  }

  /**
   * Where a tab of the agent's was before a person took it to another site, if one did.
   * @param {Page} page
   */
  takenFrom(page) {
    const { url, posted } = memoryOf(page);
    return this.hasUrl(url) && this.hasUrl(posted ?? url) ? undefined : this.#tabs.get(page);
  }

  /**
   * A page of no site counts, unless it is one of the browser's own, such as its settings.
   * @param {string} url
   */
  hasUrl(url) {
    const origin = originOf(url);
    if (host.isOurs) return true;
    return origin ? this.origins.has(origin) : RELOADABLE.test(url) || url.startsWith('chrome-error:');
  }

  /**
   * Those that the browser would send to the agent's sites.
   * @param {import('playwright-core').Cookie[]} cookies
   */
  cookiesAmong(cookies) {
    if (host.isOurs) return cookies;
    const hosts = [...this.origins].map((origin) => `.${new URL(origin).hostname}`);
    const covers = (/** @type {string} */ domain) =>
      hosts.some((host) => (domain.startsWith('.') ? host.endsWith(domain) : host === `.${domain}`));
    return cookies.filter(
      ({ domain, partitionKey }) =>
        covers(domain) && (!partitionKey || covers(partitionKey.replace(/^\w+:\/\//, '.'))),
    );
  }
}

/** @type {WeakMap<BrowserContext, Visits>} */
const byContext = new WeakMap();

/** @param {BrowserContext} context */
function visitsOf(context) {
  const visits = byContext.get(context) ?? new Visits();
  byContext.set(context, visits);
  return visits;
}

module.exports = { visitsOf };
