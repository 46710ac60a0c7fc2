// The five tasks as timed steps. A step is an action and the looks that the next action needs.

import { setTimeout as sleep } from 'node:timers/promises';

import { interleave, median } from '../lib/statistics.js';
import { attempt } from '../tasks/attempt.js';
import { bySide, leavePage, PAUSE_MS } from './sides.js';

/** @typedef {import('../tasks/agent.js').Driver} Driver */

/** A peer that does not wait for the page can act too early. pwproxy gets no second attempt. */
const PEER_REPEATS = 2;

/**
 * The same driver, which pauses before each action.
 * @param {Driver} driver
 * @param {number} pauseMs
 * @returns {Driver}
 */
export function pausing(driver, pauseMs) {
  const actions = new WeakSet();
  return {
    ...driver,
    callsFor(steps) {
      const calls = driver.callsFor(steps);
      for (const call of calls) actions.add(call);
      return calls;
    },
    async send(call) {
      if (actions.has(call)) await sleep(pauseMs);
      return driver.send(call);
    },
  };
}

/**
 * @param {import('../tasks/workload.js').Task} task
 * @param {Driver} driver
 * @param {number} pauseMs
 */
async function timeSteps(task, driver, pauseMs) {
  for (let left = driver.earlyLooksAreFree ? PEER_REPEATS : 0; ; left--) {
    const { turns, failure } = await attempt(task, pausing(driver, pauseMs));
    await leavePage(driver);
    if (!failure) return stepsOf(turns);
    if (left === 0) throw new Error(`a task failed: ${failure}`);
    console.error(`A peer failed a task, and tries again: ${failure}`);
  }
}

/** @param {import('../tasks/agent.js').Turn[]} turns */
function stepsOf(turns) {
  /** @type {{tool: string, ms: number}[]} */
  const steps = [];
  for (const { kind, call, ms } of turns) {
    if (kind === 'action') steps.push({ tool: call.name, ms });
    else steps[steps.length - 1].ms += ms;
  }
  return steps;
}

/**
 * @param {import('../tasks/workload.js').Task} task
 * @param {import('./sides.js').Drivers} drivers
 * @param {number} rounds
 * @returns {Promise<import('./ratios.js').Timed[]>} Each step's tool, and its median time on each side.
 */
export async function compareSteps(task, drivers, rounds) {
  // Otherwise the side that goes first would pay for the application's first requests.
  for (const driver of Object.values(drivers)) await timeSteps(task, driver, 0);
  const samples = await interleave(
    rounds,
    bySide(drivers, (driver) => () => timeSteps(task, driver, PAUSE_MS)),
  );
  return samples.pwproxy[0].map(({ tool }, step) => ({
    name: tool,
    ms: bySide(samples, (attempts) => median(attempts.map((steps) => steps[step].ms))),
  }));
}
