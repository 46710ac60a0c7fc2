// One soak: a stretch with disturbances, then a calm one, in one proxy and two lasting sessions.

import fs from 'node:fs';

import { survivors } from '../faults/processes.js';
import { scratchFolder } from '../lib/cleanup.js';
import { startProxy } from '../lib/servers.js';
import { Agent, sessionIdIn } from './agent.js';
import { Disturbances } from './disturbances.js';
import { sample } from './levels.js';
import { Pipeline } from './pipeline.js';

export const MAX_SESSIONS = 5;

/** A reload renews the plugins and a restart renews upstream, so only calm shows a leak in those. */
const DISTURBED_SHARE = 0.6;

/**
 * @typedef {object} Plan
 * @property {string} origin Of the site.
 * @property {number} calls
 * @property {number} roundsPerSample A disturbance follows each sample.
 * @property {boolean} hasBrowser
 * @property {NodeJS.ProcessEnv} env
 */

/** @param {Plan} plan */
export async function soak({ origin, calls, roundsPerSample, hasBrowser, env }) {
  // The home has a compile cache of its own, since every replaced component goes into it.
  const [home, temporary] = [scratchFolder(), scratchFolder()];
  const pipeline = new Pipeline(home, origin);
  const limits = {
    PWPROXY_MAX_LIVE_SESSIONS: '2',
    PWPROXY_MAX_SESSIONS: String(MAX_SESSIONS),
    PWPROXY_SESSION_IDLE_TIMEOUT: '5',
    // Kills come faster than the proxy would put up with.
    PWPROXY_RESTART_WINDOW: '1',
  };
  const client = await startProxy({ home, env: { ...limits, ...env, TMPDIR: temporary } });
  const agent = new Agent(client, () => pipeline.base, hasBrowser);
  const create = async () => sessionIdIn(await agent.call('create_new_session', {}, { says: ['session_id'] }));
  agent.neighbour = await create();
  const session = await create();
  const firstRefId = await agent.openList();
  const disturbances = new Disturbances(agent, pipeline, session);

  /** @type {import('../faults/processes.js').Process[]} */
  const seen = [];
  /**
   * @param {number} until A number of calls.
   * @param {() => Promise<void>} [disturb]
   */
  async function stretch(until, disturb) {
    const samples = [];
    while (agent.calls < until) {
      for (let round = 0; round < roundsPerSample; round++) await agent.round();
      if (hasBrowser) await agent.collectGarbage();
      const { processes, readings } = await sample({ pid: client.pid, home, temporary });
      seen.push(...processes);
      samples.push(readings);
      console.error([agent.calls, ...readings.map((reading) => +reading.toFixed(1))].join('\t'));
      await disturb?.();
    }
    return samples;
  }
  const stretches = {
    disturbed: await stretch(calls * DISTURBED_SHARE, () => disturbances.cause()),
    calm: await stretch(calls),
  };

  const { text } = await client.call('get_content', { ref_id: firstRefId });
  await client.close();
  return {
    stretches,
    calls: agent.calls,
    wrongReplies: agent.wrongReplies,
    ...disturbances.counts,
    wasPruned: text.includes('pruned'),
    processesLeft: (await survivors(seen)).length,
    foldersLeft: fs.readdirSync(temporary).length,
  };
}
