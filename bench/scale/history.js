// A session with the usual number of stored calls, and one with ten times as many.

import { payButton, refIdIn } from '../soak/agent.js';
import { orderName } from '../soak/orders.js';
import { checkedCall, compare, FACTOR, openList, startPlayed, timeCommand } from './compare.js';

const USUAL_CALLS = 1500;
const ROWS = 5;
const CALL_ROUNDS = 201;
const COMMAND_ROUNDS = 15;
const SCAN_ROUNDS = 3;

/** @typedef {Awaited<ReturnType<typeof filled>>} Side */

/** @type {(proxy: import('./compare.js').Proxy, list: number, row: number) => Promise<{ms: number}>} */
function pay(proxy, list, row) {
  const order = orderName(list, row);
  return checkedCall(proxy, 'browser_click', { target: payButton(order) }, `Paid ${order}`);
}

/**
 * Every other call opens a list, and the rest each log a line to its console.
 * @param {number} calls
 */
async function filled(calls) {
  const proxy = await startPlayed();
  const oldest = refIdIn((await openList(proxy, 0, ROWS)).text);
  const list = calls / 2;
  for (let each = 1; each <= list; each++) {
    await openList(proxy, each, ROWS);
    await pay(proxy, each, 0);
  }
  return { proxy, oldest, list };
}

/** @type {(proxy: import('./compare.js').Proxy, ref_id: string) => Promise<{ms: number}>} */
const readOldest = (proxy, ref_id) =>
  checkedCall(proxy, 'get_content', { ref_id, page: 1 }, 'List 0');

/** @type {import('./compare.js').Case<Side>[]} */
const CALLS = [
  {
    label: '`get_content` of the oldest call',
    work: 1,
    cost: async ({ proxy, oldest }) => (await readOldest(proxy, oldest)).ms,
  },
  {
    label: '`get_content` of the latest page',
    work: 1,
    cost: async ({ proxy, list }) =>
      (await checkedCall(proxy, 'get_content', { page: 1 }, `List ${list}`)).ms,
  },
  {
    label: '`get_console_content`',
    work: 1,
    cost: async ({ proxy, list }) =>
      (await checkedCall(proxy, 'get_console_content', {}, orderName(list, 0))).ms,
  },
  {
    label: 'A click',
    work: 1,
    cost: async ({ proxy, list }, round) => (await pay(proxy, list, 1 + (round % (ROWS - 1)))).ms,
  },
];

/** @type {import('./compare.js').Case<Side>[]} */
const COMMANDS = [
  {
    label: 'From a start to a stored page',
    work: 1,
    async cost({ proxy: { home }, oldest }) {
      const started = performance.now();
      const proxy = await startPlayed({ home });
      await readOldest(proxy, oldest);
      const ms = performance.now() - started;
      await proxy.close();
      return ms;
    },
  },
  {
    label: '`history list`',
    work: 1,
    cost: ({ proxy }) => timeCommand(proxy, ['history', 'list'], 'browser_click'),
  },
  {
    label: '`history show --json` of the oldest call',
    work: 1,
    cost: ({ proxy, oldest }) =>
      timeCommand(proxy, ['history', 'show', oldest, '--json'], 'List 0'),
  },
];

/** @type {import('./compare.js').Case<Side>[]} */
const SCANS = [
  {
    label: '`history search` for the oldest call',
    work: 10,
    cost: ({ proxy, oldest }) => timeCommand(proxy, ['history', 'search', orderName(0, 0)], oldest),
  },
  {
    label: '`stats`',
    work: 10,
    cost: ({ proxy }) => timeCommand(proxy, ['stats'], 'browser_click'),
  },
];

export async function history() {
  const sides = await Promise.all([filled(USUAL_CALLS), filled(USUAL_CALLS * FACTOR)]);
  // The calls add to the history, so the scans come before them.
  const rows = [
    ...(await compare(SCAN_ROUNDS, sides, SCANS)),
    ...(await compare(COMMAND_ROUNDS, sides, COMMANDS)),
    ...(await compare(CALL_ROUNDS, sides, CALLS)),
  ];
  for (const { proxy } of sides) await proxy.close();
  return { unit: 'calls', usual: USUAL_CALLS, rows };
}
