// What happens to the proxy between the agent's rounds: reloads, kills and other sessions.

import { on } from 'node:events';

import { family, survivors, VICTIMS } from '../faults/processes.js';
import { sessionIdIn } from './agent.js';

const RELOAD_TIMEOUT_MS = 60_000;

/** @typedef {import('../faults/processes.js').Process} Process */

export class Disturbances {
  counts = { reloads: 0, kills: 0, sessions: 0 };
  #next = 0;

  /**
   * @param {import('./agent.js').Agent} agent
   * @param {import('./pipeline.js').Pipeline} pipeline
   * @param {string} session The one that lasts the whole run.
   */
  constructor(agent, pipeline, session) {
    this.agent = agent;
    this.pipeline = pipeline;
    this.session = session;
  }

  /** Causes the next one in turn. */
  cause() {
    const inTurn = [
      () => this.#reload(() => this.pipeline.reorder()),
      () => this.#kill(upstreamIn),
      () => this.#reload(() => this.pipeline.changeConfig()),
      () => this.#visitNewSession(),
      () => this.#reload(() => this.pipeline.replaceComponent()),
      // The stand-in has no browser.
      () => this.#kill((processes) => VICTIMS.browser(processes)[0] ?? upstreamIn(processes)),
    ];
    return inTurn[this.#next++ % inTurn.length]();
  }

  /** @param {() => void} change */
  async #reload(change) {
    const { client } = this.agent;
    const log = on(client.child.stderr, 'data', { signal: AbortSignal.timeout(RELOAD_TIMEOUT_MS) });
    change();
    let logged = '';
    try {
      for await (const [chunk] of log)
        if ((logged += chunk).includes('reloaded the pipeline')) break;
    } catch (cause) {
      throw new Error(`the pipeline was not reloaded:\n${client.stderr}`, { cause });
    }
    this.counts.reloads++;
  }

  /** @param {(processes: Process[]) => Process | undefined} choose */
  async #kill(choose) {
    const { agent } = this;
    const victim = choose(await family(agent.client.pid));
    if (!victim) throw new Error('the proxy has no upstream to kill');
    process.kill(victim.pid, 'SIGKILL');
    await survivors([victim]);
    this.counts.kills++;

    // A look that is sent before the proxy has noticed the death fails, and the next one must not.
    const restored = { says: ['lost in a crash', 'Restored', agent.heading] };
    const isRestored = (/** @type {string} */ text) => text.includes('Restored');
    const first = await agent.call('browser_snapshot', {}, (text) =>
      isRestored(text) ? restored : { says: [], isError: true },
    );
    if (!isRestored(first)) await agent.call('browser_snapshot', {}, restored);
  }

  /** Two sessions run at a time and the neighbour is kept busy, so the lasting one hibernates meanwhile. */
  async #visitNewSession() {
    const { agent } = this;
    const { heading } = agent;
    await agent.visitNeighbour();
    // The limit holds until an earlier visitor has slept for long enough to be let go.
    const created = await agent.call('create_new_session', {}, (text) =>
      sessionIdIn(text) ? { says: [] } : { says: ['PWPROXY_MAX_SESSIONS'], isError: true },
    );
    if (!sessionIdIn(created)) return;
    this.counts.sessions++;
    await agent.openList();
    await agent.visitNeighbour();
    await agent.call(
      'resume_session',
      { session_id: this.session },
      { says: ['Restored', heading] },
    );
  }
}

/** @param {Process[]} processes */
function upstreamIn(processes) {
  return processes.find(({ command }) => command.includes('entry/main.js'));
}
