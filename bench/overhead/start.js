// How long a client waits, from starting the server to having its tool list.

import { scratchFolder } from '../lib/cleanup.js';
import { number } from '../lib/report.js';
import { startProxy, startUpstream } from '../lib/servers.js';
import { interleave, median } from '../lib/statistics.js';

const ROUNDS = 7;

/** A `PWPROXY_HOME` that has served a call, and so has its plugins compiled. */
export async function usedHome() {
  const client = await startProxy();
  await client.mustCall('browser_navigate', { url: 'about:blank' });
  await client.close();
  return client.home;
}

/** @param {() => Promise<import('../lib/mcp.js').McpClient>} start */
async function timeToToolList(start) {
  const started = performance.now();
  const client = await start();
  await client.listTools();
  const ms = performance.now() - started;
  await client.close();
  return ms;
}

/**
 * @param {import('../lib/report.js').Report} report
 * @param {(rounds: number) => number} scaled
 */
export async function start(report, scaled) {
  const home = await usedHome();
  const { direct, used, first } = await interleave(scaled(ROUNDS), {
    direct: () => timeToToolList(startUpstream),
    used: () => timeToToolList(() => startProxy({ home })),
    first: () => timeToToolList(() => startProxy({ home: scratchFolder() })),
  });

  const ratio = median(used) / median(direct);
  report.atMost('`initialize` and `tools/list`, against upstream', ratio, 0.1, { digits: 3 });
  report.atMost('The same on a first start, slowest', Math.max(...first), 3000, { unit: 'ms' });
  report.table(
    ['From spawn to tool list', 'Median ms'],
    [
      ['Playwright MCP', number(median(direct))],
      ['pwproxy', number(median(used))],
      ['pwproxy, empty compile cache', number(median(first))],
    ],
  );
}
