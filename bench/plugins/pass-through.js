// What one plugin costs when it only passes a call on: a long chain of them beside an empty one.

import assert from 'node:assert/strict';

import { number } from '../lib/report.js';
import { interleave, median } from '../lib/statistics.js';
import { liveProxy } from './live-proxy.js';

const PLUGINS = 100;
const REPLY_BYTES = [100, 100_000, 1_000_000];
const WARM_UP = 20;
const ROUNDS = 300;

/** @param {import('../lib/report.js').Report} report */
export async function passThrough(report) {
  const entries = Array.from({ length: PLUGINS }, (_, n) => ({
    name: 'base-url',
    id: `pass-${n}`,
  }));
  const [empty, long] = [(await liveProxy([])).client, (await liveProxy(entries)).client];

  const rows = [];
  const costs = [];
  for (const bytes of REPLY_BYTES) {
    /** @param {import('../lib/mcp.js').McpClient} client */
    const timeCall = (client) => async () => {
      const { text, ms } = await client.mustCall('big', { bytes });
      assert.equal(text.length, bytes);
      return ms * 1000;
    };
    const calls = { without: timeCall(empty), within: timeCall(long) };
    await interleave(WARM_UP, calls);
    const { without, within } = await interleave(ROUNDS, calls);
    const each = median(within.map((micros, round) => micros - without[round])) / PLUGINS;
    costs.push(each);
    rows.push([number(bytes), number(median(without)), number(median(within)), number(each, 1)]);
  }
  for (const client of [empty, long]) await client.close();

  report.atMost('A pass-through plugin, at the worst size', Math.max(...costs), 20, {
    unit: 'µs',
    digits: 1,
  });
  report.table(['Reply bytes', 'No plugin, µs', `${PLUGINS} plugins, µs`, 'Each, µs'], rows);
}
