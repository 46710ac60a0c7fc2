// Drivers for Playwright MCP and for pwproxy, which has the same tools.

import { startProxy, startUpstream } from '../lib/servers.js';
import { enclosingRef } from './reading.js';

/** @typedef {import('./agent.js').Driver} Driver */
/** @typedef {import('./agent.js').Call} Call */

/** From a name to its heading, and from there to the block that the heading opens. */
const PASSAGE_LEVELS = 2;
export const PASSAGE_LINES = 8;

/** As long as upstream's wait of 5 s with its repeats. Only pwproxy's takes a timeout. */
export const WAIT_SECONDS = 30;

/** @type {Call} */
const CONSOLE_ERRORS = { name: 'browser_console_messages', args: { level: 'error' } };

/**
 * @param {import('./agent.js').Step} step
 * @returns {Call}
 */
function callFor(step) {
  switch (step.action) {
    case 'navigate':
      return { name: 'browser_navigate', args: { url: step.url } };
    case 'click':
      return { name: 'browser_click', args: { target: step.ref } };
    case 'type':
      return {
        name: 'browser_type',
        args: { target: step.ref, text: step.text, submit: step.submit },
      };
    case 'press':
      return { name: 'browser_press_key', args: { key: step.key } };
    case 'wait':
      return { name: 'browser_wait_for', args: { text: step.text } };
    case 'fill': {
      const fields = step.fields.map(({ ref, name, text }) => ({
        target: ref,
        name,
        type: 'textbox',
        value: text,
      }));
      return { name: 'browser_fill_form', args: { fields } };
    }
  }
}

/**
 * @param {import('../lib/mcp.js').McpClient} client
 * @returns {Promise<Omit<Driver, "looksFor">>}
 */
async function driving(client) {
  return {
    toolList: JSON.stringify(await client.listTools()),
    instructions: client.instructions,
    callsFor: (steps) => steps.map(callFor),
    send: ({ name, args }) => client.call(name, args),
    evaluate: async (expression) =>
      (await client.mustCall('browser_evaluate', { function: `() => ${expression}` })).text,
    close: () => client.close(),
  };
}

/**
 * Upstream reading whole pages.
 * @param {string[]} [flags] Without any, it has its defaults.
 * @returns {Promise<Driver>}
 */
export async function upstreamWhole(flags) {
  return {
    ...(await driving(await startUpstream(flags))),
    bullets: true,
    earlyLooksAreFree: true,
    looksFor: ({ inConsole }) => [
      () => (inConsole ? CONSOLE_ERRORS : { name: 'browser_snapshot', args: {} }),
    ],
  };
}

/**
 * Upstream with its replies cut down, searching.
 * @returns {Promise<Driver>}
 */
export async function upstreamExpert() {
  return {
    ...(await driving(await startUpstream(['--codegen', 'none', '--snapshot-mode', 'none']))),
    bullets: true,
    earlyLooksAreFree: true,
    looksFor: ({ pattern, passage, inConsole }) => [
      () =>
        inConsole ? CONSOLE_ERRORS : { name: 'browser_find', args: { regex: pattern.source } },
      (hits) => {
        const target = passage && enclosingRef(hits, passage, PASSAGE_LEVELS);
        return target ? { name: 'browser_snapshot', args: { target } } : undefined;
      },
    ],
  };
}

/**
 * @param {import('../lib/servers.js').ProxyOptions} [options]
 * @returns {Promise<Driver & {home: string, pid: number}>}
 */
export async function proxy(options) {
  const client = await startProxy(options);
  return {
    ...(await driving(client)),
    home: client.home,
    pid: client.pid,
    actionsLook: true,
    send: ({ name, args }) =>
      client.call(name, name === 'browser_wait_for' ? { ...args, timeout: WAIT_SECONDS } : args),
    looksFor({ pattern, inConsole }) {
      if (inConsole) return [() => ({ name: 'get_console_content', args: { level: 'error' } })];
      const search = { search_for: String(pattern) };
      const context = { before_lines: PASSAGE_LINES, after_lines: PASSAGE_LINES };
      return [
        () => ({ name: 'get_content', args: search }),
        () => ({ name: 'get_content', args: { ...search, ...context } }),
      ];
    },
  };
}

/** @returns {Promise<Driver>} */
export async function proxyBatching() {
  return {
    ...(await proxy()),
    callsFor(steps) {
      const calls = steps.map(callFor);
      if (calls.length === 1) return calls;
      const batch = calls.map(({ name, args }) => ({ tool: name, arguments: args }));
      return [{ name: 'browser_batch', args: { steps: batch } }];
    },
  };
}
