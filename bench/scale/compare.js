// Measures the same things in turn on a proxy at the usual size and on one at ten times that.

import assert from 'node:assert/strict';

import { proxyCommand, startProxy } from '../lib/servers.js';
import { standingIn } from '../lib/stand-in.js';
import { interleave, median } from '../lib/statistics.js';
import { listPath } from '../soak/orders.js';

const STAND_IN = new URL('../soak/stand-in.js', import.meta.url);

export const FACTOR = 10;

/** @typedef {Awaited<ReturnType<typeof startProxy>>} Proxy */

/**
 * @template Side
 * @typedef {object} Case
 * @property {string} label
 * @property {1 | 10} work How many times more there is to do on the larger side.
 * @property {(side: Side, round: number) => Promise<number>} cost
 */

/** @typedef {{label: string, work: number, usual: number, tenfold: number}} Row */

/**
 * @template Side
 * @param {number} rounds
 * @param {Side[]} sides The usual one, then the larger.
 * @param {Case<Side>[]} cases
 * @returns {Promise<Row[]>} With the medians.
 */
export async function compare(rounds, [usual, tenfold], cases) {
  const rows = [];
  for (const { label, work, cost } of cases) {
    const samples = await interleave(rounds, {
      usual: (round) => cost(usual, round),
      tenfold: (round) => cost(tenfold, round),
    });
    rows.push({ label, work, usual: median(samples.usual), tenfold: median(samples.tenfold) });
  }
  return rows;
}

/**
 * The default chain in front of the soak's stand-in.
 * @param {{home?: string, env?: NodeJS.ProcessEnv}} [options]
 */
export function startPlayed({ home, env } = {}) {
  return startProxy({ home, env: { ...env, ...standingIn(STAND_IN) } });
}

/**
 * A call whose reply must hold a text.
 * @param {Proxy} proxy
 * @param {string} tool
 * @param {object} args
 * @param {string} says
 */
export async function checkedCall(proxy, tool, args, says) {
  const reply = await proxy.mustCall(tool, args);
  assert.ok(reply.text.includes(says), `the reply to ${tool} lacks "${says}":\n${reply.text}`);
  return reply;
}

/**
 * @param {Proxy} proxy
 * @param {number} list
 * @param {number} rows
 */
export function openList(proxy, list, rows) {
  const url = `http://127.0.0.1/${listPath(list, rows)}`;
  return checkedCall(proxy, 'browser_navigate', { url }, `heading "List ${list}"`);
}

/**
 * How many milliseconds a subcommand takes, whose output must hold a text.
 * @param {Proxy} proxy
 * @param {string[]} args
 * @param {string} says
 */
export async function timeCommand({ home }, args, says) {
  const started = performance.now();
  const printed = proxyCommand(home, args);
  const ms = performance.now() - started;
  assert.ok(printed.includes(says), `the output of ${args.join(' ')} lacks "${says}":\n${printed}`);
  return ms;
}
