// A proxy in front of the scripted upstream, with a pipeline file that can be saved while it runs.

import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { scratchFolder } from '../lib/cleanup.js';
import { REPOSITORY } from '../lib/install.js';
import { proxyCommand, startProxy } from '../lib/servers.js';

const SCRIPTED = [process.execPath, path.join(REPOSITORY, 'tests', 'upstream', 'scripted.js')];
const POLL_MS = 5;
const GIVE_UP_MS = 60_000;

/** @typedef {{name: string, id?: string, config?: string, source?: string}} PluginEntry `config` is TOML. */

/** @param {PluginEntry} entry */
function toml({ name, id = name, config = '{}', source }) {
  const from = source ? `source = ${JSON.stringify(source)}\n` : '';
  return `[[interceptor]]\nname = "${name}"\nid = "${id}"\nconfig = ${config}\n${from}`;
}

/**
 * @param {PluginEntry[]} entries
 * @param {string} [home]
 */
export async function liveProxy(entries, home) {
  const file = path.join(scratchFolder(), 'pipeline.toml');

  /**
   * Saves by renaming, as editors do.
   * @param {PluginEntry[]} saved
   */
  function save(saved) {
    fs.writeFileSync(`${file}.new`, saved.map(toml).join('\n'));
    fs.renameSync(`${file}.new`, file);
  }

  save(entries);
  if (home && entries.some(({ source }) => source)) {
    proxyCommand(home, ['plugins', 'trust', '--yes', '--pipeline', file]);
  }
  const client = await startProxy({ home, flags: ['--pipeline', file], server: SCRIPTED });
  await client.mustCall('echo');
  return { client, file, save };
}

/**
 * @param {string} what
 * @param {() => Promise<void> | void} change
 * @param {() => Promise<boolean>} isLive
 * @returns {Promise<number>} Milliseconds from starting the change to a reply that shows it.
 */
export async function timeUntilLive(what, change, isLive) {
  if (await isLive()) throw new Error(`${what} seemed live before it was made`);
  const started = performance.now();
  await change();
  while (!(await isLive())) {
    if (performance.now() - started > GIVE_UP_MS) throw new Error(`${what} never went live`);
    await sleep(POLL_MS);
  }
  return performance.now() - started;
}
