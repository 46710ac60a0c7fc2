// The five tasks as timed steps. A step is an action and the looks that the next action needs.

import { interleave, median } from '../lib/statistics.js';
import { attempt } from '../tasks/attempt.js';

/** @typedef {import('../tasks/agent.js').Driver} Driver */
/** @typedef {{name: string, direct: number, proxied: number}} Pair Milliseconds. */

/**
 * @param {import('../tasks/workload.js').Task} task
 * @param {Driver} driver
 */
async function timeSteps(task, driver) {
  const { turns, failure } = await attempt(task, driver);
  if (failure) throw new Error(`a task failed: ${failure}`);
  /** @type {{tool: string, ms: number}[]} */
  const steps = [];
  for (const { kind, call, ms } of turns) {
    if (kind === 'action') steps.push({ tool: call.name, ms });
    else steps[steps.length - 1].ms += ms;
  }
  // A page that is left open could go on working while the other side is timed.
  await driver.send({ name: 'browser_navigate', args: { url: 'about:blank' } });
  return steps;
}

/**
 * @param {import('../tasks/workload.js').Task} task
 * @param {{direct: Driver, proxied: Driver}} drivers
 * @param {number} rounds
 * @returns {Promise<Pair[]>} For each step, its tool and its median time on both sides.
 */
export async function compareSteps(task, drivers, rounds) {
  const { direct, proxied } = await interleave(rounds, {
    direct: () => timeSteps(task, drivers.direct),
    proxied: () => timeSteps(task, drivers.proxied),
  });
  return direct[0].map(({ tool }, step) => ({
    name: tool,
    direct: median(direct.map((steps) => steps[step].ms)),
    proxied: median(proxied.map((steps) => steps[step].ms)),
  }));
}
