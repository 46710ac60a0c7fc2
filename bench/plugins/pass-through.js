// What one plugin costs when it only passes a call on: a long chain of them beside an empty one.

import assert from 'node:assert/strict';
import path from 'node:path';

import { CACHE, REPOSITORY, run } from '../lib/install.js';
import { number } from '../lib/report.js';
import { newHome, proxyBinary, proxyCommand, proxyEnvironment } from '../lib/servers.js';
import { interleave, median } from '../lib/statistics.js';
import { liveProxy } from './live-proxy.js';

const PLUGINS = 100;
const REPLY_BYTES = [100, 100_000, 1_000_000];
const WARM_UP = 20;
const ROUNDS = 300;

/** @param {string} home */
function buildPassThrough(home) {
  const toolchain = run(path.join(REPOSITORY, 'scripts', 'wasm-toolchain'), []).trim();
  const env = {
    ...proxyEnvironment(home),
    PATH: toolchain + path.delimiter + process.env.PATH,
    CARGO_TARGET_DIR: path.join(CACHE, 'components'),
  };
  const source = path.join(REPOSITORY, 'tests', 'components', 'pass-through');
  const component = path.join(home, 'pass-through.wasm');
  run(proxyBinary(), ['plugins', 'build', source, '--output', component], { env });
  return component;
}

/** @param {import('./live-proxy.js').PluginEntry} entry */
const chainOf = (entry) => Array.from({ length: PLUGINS }, (_, n) => ({ ...entry, id: `pass-${n}` }));

/** @param {import('../lib/report.js').Report} report */
export async function passThrough(report) {
  const home = newHome();
  const proxies = [
    await liveProxy([]),
    await liveProxy(chainOf({ name: 'pass-through', source: buildPassThrough(home) }), home),
    await liveProxy(chainOf({ name: 'base-url' })),
  ];

  const rows = [];
  const costs = [];
  for (const bytes of REPLY_BYTES) {
    const [empty, passing, reading] = proxies.map(({ client }) => async () => {
      const { text, ms } = await client.mustCall('big', { bytes });
      assert.equal(text.length, bytes);
      return ms * 1000;
    });
    await interleave(WARM_UP, { empty, passing, reading });
    const times = await interleave(ROUNDS, { empty, passing, reading });
    const each = [times.passing, times.reading].map(
      (within) => median(within.map((micros, round) => micros - times.empty[round])) / PLUGINS,
    );
    costs.push(each[0]);
    rows.push([number(bytes), number(median(times.empty)), ...each.map((micros) => number(micros, 1))]);
  }
  for (const { client } of proxies) await client.close();
  const { plugins } = JSON.parse(proxyCommand(home, ['stats', '--json']));
  assert.equal(plugins.length, PLUGINS + 1, 'every plugin, and upstream, must have run');

  report.atMost('A pass-through plugin, at the worst size', Math.max(...costs), 20, {
    unit: 'µs',
    digits: 1,
  });
  report.table(['Reply bytes', 'No plugin, µs', 'Each pass-through, µs', 'Each `base-url`, µs'], rows);
}
