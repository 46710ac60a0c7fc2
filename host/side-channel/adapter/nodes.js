// How upstream's tools and Playwright's locators reach the nodes of a page script.
'use strict';

const { has, innerOf, tabOf } = require('./hooks');

/**
 * @typedef {import('playwright-core').Locator} Locator
 * @typedef {import('playwright-core').Page} Page
 * @typedef {{locator: Locator, resolved: string, selector: string}} Resolved
 */

/** How a target starts that a page script has made. */
const NODE_PREFIX = 'pwproxy-node=';
const ENGINE = 'pwproxy-node';

/** Runs in the page, in the world of the scripts. */
function createEngine() {
  const query = (/** @type {Node} */ _root, /** @type {string} */ body) => {
    const [name, id] = body.split('.');
    return Reflect.get(self, Symbol.for(`pwproxy.script.${name}`))?.methods.element?.(Number(id)) ?? null;
  };
  return {
    query,
    queryAll: (/** @type {Node} */ root, /** @type {string} */ body) => [query(root, body)].filter(Boolean),
  };
}

/**
 * Must come before any context is made.
 * @param {typeof import('playwright-core')} playwright
 */
function registerEngine(playwright) {
  void playwright.selectors.register(ENGINE, createEngine, { contentScript: true });
}

/** @type {(script: string, id: number) => string} */
const nodeSelector = (script, id) => `${ENGINE}=${script}.${id}`;

/** @param {Page} page */
function whyNoScripts(page) {
  if (!innerOf(page.mainFrame())) return 'a remote Playwright server keeps its isolated worlds to itself';
  return has('targetLocators') ? undefined : 'this Playwright MCP has no `targetLocators`';
}

/**
 * Has `resolve` find the targets that it knows, and upstream the rest.
 * @param {Page} page
 * @param {(target: string) => Promise<Resolved | undefined>} resolve
 */
function resolveTargets(page, resolve) {
  const tab = tabOf(page);
  const usual = tab.targetLocators;
  if (!has('targetLocators')) return;
  tab.targetLocators = (/** @type {{target: string}[]} */ all) =>
    Promise.all(all.map(async (one) => (await resolve(one.target)) ?? (await usual.call(tab, [one]))[0]));
}

/** @type {WeakSet<object>} */
const loaded = new WeakSet();

/**
 * Typing and choosing need Playwright's own large script, which it would load only then.
 * @param {Page} page
 */
async function loadInjectedScript(page) {
  const world = await innerOf(page.mainFrame())?.utilityContext();
  if (!world?.injectedScript || loaded.has(world)) return;
  loaded.add(world);
  await world.injectedScript();
}

/**
 * A picture of an element and a margin around it, drawn anew at a larger scale. A CDP session of our own
 * would reset what Playwright has the tab emulate.
 * @param {Locator} locator
 * @param {number} scale
 * @param {{type?: string, quality?: number, timeout?: number}} options
 */
async function zoomedScreenshot(locator, scale, { type, quality, timeout }) {
  const MARGIN_PX = 8;
  const cdp = innerOf(locator.page()).delegate?._mainFrameSession?._client;
  if (!cdp) throw new Error('This browser cannot zoom a screenshot. Leave out `zoom`.');
  await locator.scrollIntoViewIfNeeded({ timeout });
  const [box, { cssVisualViewport: view }] = await Promise.all([
    locator.boundingBox({ timeout }),
    cdp.send('Page.getLayoutMetrics'),
  ]);
  if (!box) throw new Error('The element is not visible.');
  const [left, top] = [box.x, box.y].map((edge) => Math.max(0, edge - MARGIN_PX));
  const width = Math.min(view.clientWidth, box.x + box.width + MARGIN_PX) - left;
  const height = Math.min(view.clientHeight, box.y + box.height + MARGIN_PX) - top;
  const clip = { x: view.pageX + left, y: view.pageY + top, width, height, scale };
  const { data } = await cdp.send('Page.captureScreenshot', { format: type, quality, clip });
  return Buffer.from(data, 'base64');
}

module.exports = {
  NODE_PREFIX,
  loadInjectedScript,
  nodeSelector,
  registerEngine,
  resolveTargets,
  whyNoScripts,
  zoomedScreenshot,
};
