// How each side opens a page or clicks, and then sees the result, by its quickest way.

import { startProxy } from '../lib/servers.js';
import { agentBrowserWhole } from '../tasks/agent-browser.js';
import { startTunedUpstream } from './sides.js';

/**
 * @typedef {{text: string, ms: number}} Seen
 * @typedef {object} Visitor
 * @property {(url: string) => Promise<Seen>} open
 * @property {(ref: string) => Promise<Seen>} click
 * @property {(words: string) => Promise<string>} [search] For a side whose replies fold the page.
 * @property {string} [home] `PWPROXY_HOME`.
 * @property {() => Promise<void>} close
 */

/** @returns {Promise<Visitor>} */
async function pwproxy() {
  const client = await startProxy();
  return {
    open: (url) => client.mustCall('browser_navigate', { url }),
    click: (target) => client.mustCall('browser_click', { target }),
    search: async (words) => (await client.mustCall('get_content', { search_for: words })).text,
    home: client.home,
    close: () => client.close(),
  };
}

/** @returns {Promise<Visitor>} */
async function upstream() {
  const client = await startTunedUpstream();
  /** @type {(name: string, args: object) => Promise<Seen>} */
  async function andSee(name, args) {
    const action = await client.mustCall(name, args);
    const look = await client.mustCall('browser_snapshot');
    return { text: look.text, ms: action.ms + look.ms };
  }
  return {
    open: (url) => andSee('browser_navigate', { url }),
    click: (target) => andSee('browser_click', { target }),
    close: () => client.close(),
  };
}

/**
 * A batch starts its program once. Two commands start it twice, and so do two calls to its MCP server.
 * @returns {Promise<Visitor>}
 */
async function agentBrowser() {
  const driver = await agentBrowserWhole();
  /** @param {string} command */
  async function andSee(command) {
    const words = ['batch', '--bail', command, 'snapshot'];
    const reply = await driver.send({ name: 'agent-browser', args: { words } });
    if (reply.isError) throw new Error(`agent-browser ${command} failed:\n${reply.text}`);
    return reply;
  }
  return {
    open: (url) => andSee(`open ${url}`),
    click: (ref) => andSee(`click @${ref}`),
    close: () => driver.close(),
  };
}

/** @type {Record<string, () => Promise<Visitor>>} */
export const VISITORS = { pwproxy, upstream, 'agent-browser': agentBrowser };
