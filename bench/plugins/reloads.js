// Reorders the chain again and again, under steady calls.

import { setTimeout as sleep } from 'node:timers/promises';

import { residentMb } from '../lib/memory.js';
import { number } from '../lib/report.js';
import { median, quantile } from '../lib/statistics.js';
import { liveProxy, timeUntilLive } from './live-proxy.js';

/** @typedef {import('../lib/mcp.js').McpClient} McpClient */

const CALLERS = 3;
const CALL_PAUSE_MS = 5;
const MOST_MEMORY_GROWTH_PERCENT = 10;

// A relative URL gets through only if the entry that has a base stands first, so a reply tells
// which order is live.
const OUTER = ['shrink', 'diff', 'storage'].map((name) => ({ name }));
const WITH_BASE = { name: 'base-url', id: 'with-base', config: '{ url = "http://127.0.0.1/" }' };
const WITHOUT_BASE = { name: 'base-url', id: 'without-base' };

/** @param {boolean} baseFirst */
const chain = (baseFirst) => [
  ...OUTER,
  ...(baseFirst ? [WITH_BASE, WITHOUT_BASE] : [WITHOUT_BASE, WITH_BASE]),
];

/**
 * Keeps several calls going, so that reloads meet calls in flight. A call is lost unless its own
 * answer comes.
 * @param {McpClient} client
 */
function steadyCalls(client) {
  const tally = { sent: 0, lost: 0 };
  let going = true;
  const callers = Array.from({ length: CALLERS }, async () => {
    while (going) {
      const args = { call: tally.sent++ };
      const reply = await client.call('echo', args).catch(() => undefined);
      if (!reply || reply.isError || !reply.text.includes(JSON.stringify(args))) tally.lost++;
      await sleep(CALL_PAUSE_MS);
    }
  });
  return async function stop() {
    going = false;
    await Promise.all(callers);
    return tally;
  };
}

/** @type {(report: import('../lib/report.js').Report, options: import('../lib/report.js').Options) => Promise<void>} */
export async function reloads(report, options) {
  const count = options.count('reloads');
  const { client, save } = await liveProxy(chain(false));
  await client.mustCall('add_tool', { name: 'browser_navigate' });
  const isBaseFirst = async () => !(await client.call('browser_navigate', { url: '/' })).isError;

  const stop = steadyCalls(client);
  const [times, memory] = [/** @type {number[]} */ ([]), /** @type {number[]} */ ([])];
  for (let reload = 0; reload < count; reload++) {
    const baseFirst = reload % 2 === 0;
    const isLive = async () => (await isBaseFirst()) === baseFirst;
    times.push(await timeUntilLive('a reorder', () => save(chain(baseFirst)), isLive));
    memory.push(residentMb(client.pid));
  }
  const { sent, lost } = await stop();
  await client.close();

  const fifths = [0, 1, 2, 3, 4].map((fifth) =>
    median(memory.slice(Math.floor((fifth * count) / 5), Math.ceil(((fifth + 1) * count) / 5))),
  );
  // Caches fill during the first fifth.
  const growth = 100 * (fifths[4] / fifths[1] - 1);

  report.atMost('Save to live reorder, 99th percentile', quantile(times, 0.99), 300, {
    unit: 'ms',
  });
  report.atMost(`Lost of ${number(sent)} calls during ${number(count)} reloads`, lost, 0);
  report.atMost('Memory growth, second fifth to last', growth, MOST_MEMORY_GROWTH_PERCENT, {
    unit: '%',
    digits: 1,
  });
  report.paragraph(
    `A reorder was live after ${number(median(times))} ms at the median and ` +
      `${number(Math.max(...times))} ms at most. Resident MB in each fifth of the reloads: ` +
      `${fifths.map((mb) => number(mb, 1)).join(', ')}.`,
  );
}
