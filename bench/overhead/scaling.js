// How time and memory grow from a 1 MB snapshot to a 10 MB one.

import assert from 'node:assert/strict';

import { peakResidentMb } from '../lib/memory.js';
import { number } from '../lib/report.js';
import { startProxy } from '../lib/servers.js';
import { standingIn } from '../lib/stand-in.js';
import { interleave, median } from '../lib/statistics.js';
import { usedHome } from './start.js';

const STAND_IN = new URL('stand-in.js', import.meta.url);
const [SMALL_MB, LARGE_MB] = [1, 10];
const ROUNDS = 5;

/** Linear growth is 1, and quadratic growth 10. */
const MOST_GROWTH_PER_MB = 2;

/** @param {string} key */
const press = (key) => /** @type {const} */ (['browser_press_key', { key }]);

/** What follows a navigation, in order. Each is a diff against the version before it. */
const CALLS = /** @type {const} */ ([
  ['Snapshot', 'browser_snapshot', {}],
  ['Search', 'get_content', { search_for: 'order' }],
  ['Diff, one row changed', ...press('one-row')],
  ['Diff, rows shuffled', ...press('shuffled')],
  ['Diff, rows moved back and all changed', ...press('rewritten')],
]);

/**
 * @param {string} home
 * @param {number} megabytes
 */
async function open(home, megabytes) {
  const env = { ...standingIn(STAND_IN), STAND_IN_BYTES: String(megabytes * 1e6) };
  const client = await startProxy({ home, env });
  await client.mustCall('list_sessions');
  const idleMb = peakResidentMb(client.pid);

  /** @param {number} round */
  async function timeCalls(round) {
    const url = `http://127.0.0.1/orders/${round}`;
    const replies = [await client.mustCall('browser_navigate', { url })];
    for (const [, tool, args] of CALLS) replies.push(await client.mustCall(tool, args));
    for (const { text } of replies) assert.match(text, /Orders, revision/);
    return replies.map(({ ms }) => ms);
  }
  return { client, timeCalls, addedMb: () => peakResidentMb(client.pid) - idleMb };
}

/**
 * @param {import('../lib/report.js').Report} report
 * @param {(rounds: number) => number} scaled
 */
export async function scaling(report, scaled) {
  const home = await usedHome();
  const [small, large] = [await open(home, SMALL_MB), await open(home, LARGE_MB)];
  const samples = await interleave(scaled(ROUNDS), {
    small: small.timeCalls,
    large: large.timeCalls,
  });

  /** @type {(label: string, onSmall: number, onLarge: number) => {cells: string[], growth: number}} */
  const compared = (label, onSmall, onLarge) => {
    const growth = onLarge / LARGE_MB / (onSmall / SMALL_MB);
    return { cells: [label, number(onSmall), number(onLarge), number(growth, 2)], growth };
  };
  const times = ['First view', ...CALLS.map(([label]) => label)].map((label, at) =>
    compared(
      `${label}, ms`,
      median(samples.small.map((ms) => ms[at])),
      median(samples.large.map((ms) => ms[at])),
    ),
  );
  const memory = compared('Peak memory above idle, MB', small.addedMb(), large.addedMb());
  for (const { client } of [small, large]) await client.close();

  const worst = Math.max(...times.map(({ growth }) => growth));
  const [limit, format] = [MOST_GROWTH_PER_MB, { digits: 2 }];
  report.atMost('Time per MB, 10 MB against 1 MB, worst call', worst, limit, format);
  report.atMost('Memory per MB, 10 MB against 1 MB', memory.growth, limit, format);
  report.table(
    ['Snapshot size', `${SMALL_MB} MB`, `${LARGE_MB} MB`, 'Ratio per MB'],
    [...times, memory].map(({ cells }) => cells),
  );
}
