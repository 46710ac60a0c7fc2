// From `pwproxy plugins add` of a component that was never compiled to a call that it handles.

import fs from 'node:fs';
import path from 'node:path';

import { scratchFolder } from '../lib/cleanup.js';
import { REPOSITORY } from '../lib/install.js';
import { number } from '../lib/report.js';
import { proxyCommand } from '../lib/servers.js';
import { median } from '../lib/statistics.js';
import { liveProxy, timeUntilLive } from './live-proxy.js';

const ROUNDS = 5;

/** Real code of about the right size. A new manifest gives it a digest that no cache knows. */
const MODEL = path.join(REPOSITORY, 'host', 'builtin', 'toolset.wasm');

/**
 * @param {string} home
 * @param {string} name
 */
function pack(home, name) {
  const [manifest, component] = ['toml', 'wasm'].map((end) => path.join(home, `${name}.${end}`));
  fs.writeFileSync(manifest, `name = "${name}"\nversion = "1.0.0"\ndescription = "A copy"\n`);
  proxyCommand(home, ['plugins', 'pack', MODEL, '--manifest', manifest, '-o', component]);
  return component;
}

/** @param {import('../lib/report.js').Report} report */
export async function newComponent(report) {
  const home = scratchFolder();
  const { client, file, save } = await liveProxy([], home);

  // The component answers a misspelt tool with the right name. Upstream only refuses it.
  const isHandled = async () =>
    /\becho\b/.test((await client.call('echoo').catch(() => undefined))?.text ?? '');

  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    const args = ['plugins', 'add', pack(home, `copy-${round}`), '--yes', '--pipeline', file];
    times.push(await timeUntilLive('a component', () => void proxyCommand(home, args), isHandled));
    await timeUntilLive(
      'its removal',
      () => save([]),
      async () => !(await isHandled()),
    );
  }
  await client.close();

  const size = `${number(fs.statSync(MODEL).size / 1000)} KB`;
  report.atMost(`\`plugins add\` to live, new ${size} component`, median(times), 1000, {
    unit: 'ms',
  });
}
