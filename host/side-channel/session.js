// Which browser is running, and which tabs it has.
'use strict';

const adapter = require('./adapter');
const { host } = require('./host');

/**
 * @typedef {import('playwright-core').BrowserContext} BrowserContext
 * @typedef {import('playwright-core').Page} Page
 */

/** @type {BrowserContext | undefined} Upstream's default context, which its first page always belongs to. */
let defaultContext;

/** Whether the host was last told `opened`. */
let opened = false;

/** @type {Set<Page>} */
const open = new Set();

/** @type {WeakSet<Page>} */
const crashed = new WeakSet();

/** Tells the host that there is a browser to work with, unless it knows. */
function announce() {
  if (opened || !defaultContext) return;
  opened = true;
  host.tell('opened');
}

/** @param {string} cause */
function lose(cause) {
  if (!opened) return;
  opened = false;
  host.tell('lost', { cause });
}

/** @param {BrowserContext} context */
function adopt(context) {
  defaultContext = context;
  context.once('close', () => {
    defaultContext = undefined;
    open.clear();
    lose('the browser closed');
  });
}

/** @param {Page} page */
function add(page) {
  if (!defaultContext) adopt(page.context());
  open.add(page);
  page.once('close', () => open.delete(page));
  page.once('crash', () => {
    crashed.add(page);
    if (open.has(page)) lose('a page crashed');
  });
  announce();
}

/** The default context, while its browser runs. It outlives a crashed page. */
function context() {
  return defaultContext;
}

/** Every tab in upstream's order, crashed ones and those of its isolated contexts included. */
function pages() {
  return [...open];
}

/** @param {Page} page */
function hasCrashed(page) {
  return crashed.has(page);
}

/** The tab that upstream's tools act on. It may have crashed. */
function currentPage() {
  const all = pages();
  return all.find(adapter.isCurrent) ?? all.at(0);
}

/** The current tab, unless there is none or it has crashed. */
function livePage() {
  const page = currentPage();
  return page && !hasCrashed(page) ? page : undefined;
}

module.exports = { add, announce, context, currentPage, hasCrashed, livePage, pages };
