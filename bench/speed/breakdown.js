// Where pwproxy's time went, by its own record.

import { number } from '../lib/report.js';
import { proxyCommand } from '../lib/servers.js';
import { sum } from '../lib/statistics.js';

/**
 * @param {import('../lib/report.js').Report} report
 * @param {string} home
 */
export function breakdown(report, home) {
  /** @type {{plugins: {plugin: string, calls: number, micros: number}[]}} */
  const { plugins } = JSON.parse(proxyCommand(home, ['stats', '--json']));
  const total = sum(plugins.map(({ micros }) => micros));
  report.table(
    ["pwproxy's time, with the warm-up", 'Calls', 'ms', 'Share'],
    plugins.map(({ plugin, calls, micros }) => [
      plugin,
      number(calls),
      number(micros / 1000),
      `${number((100 * micros) / total, 1)}%`,
    ]),
  );
}
