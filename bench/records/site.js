// The server of one page: it orders changes, and learns which records the page's handlers reached.

import { once } from 'node:events';
import { createRequire } from 'node:module';
import path from 'node:path';

import { folderHandler, serve } from '../lib/http.js';
import { BENCH, nodeModules } from '../lib/install.js';

/** @typedef {{event: string, records: import('./layouts.js').Item[]}} Reached */

const PAGE_TIMEOUT_MS = 30_000;
const LIBRARIES = [
  '/react/umd/react.production.min.js',
  '/react-dom/umd/react-dom.production.min.js',
  '/vue/dist/vue.runtime.global.prod.js',
];

export class Site {
  origin = '';
  /** @type {any} */
  #orders;
  /** @type {any} */
  #socket;
  /** @type {Reached[]} */
  #reached = [];

  static async start() {
    const site = new Site();
    const modules = nodeModules('records');
    const { WebSocketServer } = createRequire(import.meta.url)(path.join(modules, 'ws'));
    site.#orders = new WebSocketServer({ host: '127.0.0.1', port: 0 });
    await once(site.#orders, 'listening');
    const page = [
      `<!doctype html><html lang="en" data-orders="ws://127.0.0.1:${site.#orders.address().port}">`,
      '<meta charset="utf-8"><title>Records</title><link rel="icon" href="data:,">',
      ...LIBRARIES.map((file) => `<script src="${file}"></script>`),
      '<script type="module" src="/page/main.js"></script><body><p>Nothing is selected.</p>',
    ].join('\n');
    const [libraries, own] = [folderHandler(modules), folderHandler(path.join(BENCH, 'records'))];
    site.origin = await serve((request, response) => {
      if (request.url === '/') response.writeHead(200, { 'content-type': 'text/html' }).end(page);
      else (LIBRARIES.includes(request.url ?? '') ? libraries : own)(request, response);
    });
    return site;
  }

  /**
   * Loads the page afresh.
   * @param {import('../lib/mcp.js').McpClient} proxy
   */
  async open(proxy) {
    this.#socket = undefined;
    this.#orders.once('connection', (/** @type {unknown} */ socket) => (this.#socket = socket));
    await proxy.mustCall('browser_navigate', { url: `${this.origin}/` });
    if (!this.#socket) await eventOf(this.#orders, 'connection');
  }

  /**
   * Resolves once the page has drawn it.
   * @param {{show?: object, change?: object}} order
   */
  async order(order) {
    this.#socket.send(JSON.stringify(order));
    const { reached, error } = JSON.parse(await eventOf(this.#socket, 'message'));
    if (error) throw new Error(`the page failed: ${error}`);
    this.#reached.push(...reached);
  }

  /**
   * A change during a call. It is not acknowledged, lest the proxy wait for an answer to that.
   * @param {object} change
   */
  interrupt(change) {
    this.#socket.send(JSON.stringify({ change, silent: true }));
  }

  /** What has been reached since this was last asked. */
  async takeReached() {
    await this.order({});
    return this.#reached.splice(0);
  }
}

/**
 * @param {import('node:events').EventEmitter} emitter
 * @param {string} event
 */
async function eventOf(emitter, event) {
  const signal = AbortSignal.timeout(PAGE_TIMEOUT_MS);
  const [value] = await once(emitter, event, { signal }).catch((cause) => {
    throw new Error(`no ${event} came from the page`, { cause });
  });
  return value;
}
