// What is known of each tab, above all the last URL that is safe to load again.
'use strict';

const { randomUUID } = require('node:crypto');

const typing = require('../live/person-typing');

/**
 * @typedef {import('playwright-core').BrowserContext} BrowserContext
 * @typedef {import('playwright-core').Page} Page
 * @typedef {object} Memory
 * @property {string} id
 * @property {string} url The last URL that was loaded with GET.
 * @property {string} [posted] The URL now shown, if the document is the answer to a POST.
 * @property {{x: number, y: number}} [scroll]
 * @property {Map<string, import('./areas').Area>} sessionStorage By origin.
 * @property {boolean} [changed] Whether it has loaded a page or been acted in since its storage was read.
 */

const BLANK = 'about:blank';
const RELOADABLE = /^(https?:|file:|data:|about:blank)/;

/** @type {WeakMap<Page, Memory>} */
const memories = new WeakMap();

/** @type {WeakMap<BrowserContext, Set<string>>} The URLs whose latest navigation was not a GET. */
const postedUrls = new WeakMap();

/** @param {string} url */
function withoutFragment(url) {
  return url.split('#', 1)[0];
}

/**
 * The context is asked, not the page: a form's new tab makes its request before it is a page.
 * @param {BrowserContext} context
 */
function postsOf(context) {
  const known = postedUrls.get(context);
  if (known) return known;
  /** @type {Set<string>} */
  const urls = new Set();
  postedUrls.set(context, urls);
  context.on('request', (request) => {
    if (!request.isNavigationRequest()) return;
    if (request.method() === 'GET') urls.delete(withoutFragment(request.url()));
    else urls.add(withoutFragment(request.url()));
  });
  return urls;
}

/**
 * Starts to follow a tab, unless it is followed already.
 * @param {Page} page
 * @returns {Memory}
 */
function memoryOf(page) {
  const known = memories.get(page);
  if (known) return known;
  /** @type {Memory} */
  const memory = { id: randomUUID(), url: BLANK, sessionStorage: new Map() };
  memories.set(page, memory);
  const posts = postsOf(page.context());
  const onNavigated = () => {
    const url = page.url();
    // An error page or a blob has no URL to come back to, so the one before stands.
    if (!RELOADABLE.test(url)) return;
    // One that holds what a person typed is the answer to a form too, and is neither kept nor sent again.
    const masked = typing.maskIn(url);
    memory.posted = posts.has(withoutFragment(url)) || masked !== url ? masked : undefined;
    if (memory.posted || memory.url === url) return;
    memory.url = url;
    memory.scroll = undefined;
  };
  page.on('framenavigated', (frame) => frame.parentFrame() || onNavigated());
  onNavigated();
  return memory;
}

/**
 * The origin of an HTTP URL; no other kind has storage to keep.
 * @param {string} url
 */
function originOf(url) {
  return /^https?:/.test(url) && URL.canParse(url) ? new URL(url).origin : undefined;
}

module.exports = { BLANK, RELOADABLE, memoryOf, originOf };
