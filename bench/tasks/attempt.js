// Runs a task once, and prices it.

import { sum } from '../lib/statistics.js';
import { countTokens } from '../lib/tokens.js';
import { Agent } from './agent.js';

/** @typedef {import('./agent.js').Turn} Turn */
/** @typedef {{turns: Turn[], failure?: string}} Outcome */
/** @typedef {{read: number, calls: number, billed: number}} Cost */

/**
 * @param {import('./workload.js').Task} task
 * @param {import('./agent.js').Driver} driver
 * @returns {Promise<Outcome>}
 */
export async function attempt(task, driver) {
  const { perform, check } = await task();
  const agent = new Agent(driver);
  await driver.beforeTask?.();
  try {
    await check(await perform(agent), driver);
    return { turns: agent.turns };
  } catch (error) {
    return { turns: agent.turns, failure: error instanceof Error ? error.message : String(error) };
  }
}

/**
 * A model is sent the tool list and every reply so far before each call, and once more to answer.
 * @param {number[]} replies The tokens of each reply of one task.
 * @param {number} toolList
 * @returns {Cost}
 */
export function cost(replies, toolList) {
  let [read, billed] = [0, toolList];
  for (const tokens of replies) {
    read += tokens;
    billed += toolList + read;
  }
  return { read, calls: replies.length, billed };
}

/**
 * @param {Cost[]} costs
 * @returns {Cost}
 */
export function total(costs) {
  return {
    read: sum(costs.map(({ read }) => read)),
    calls: sum(costs.map(({ calls }) => calls)),
    billed: sum(costs.map(({ billed }) => billed)),
  };
}

const TRANSCRIPT_REPLY_CHARS = 10_000;

/**
 * @param {string} title
 * @param {Turn[]} turns
 */
export function transcript(title, turns) {
  const entries = turns.map(({ kind, call, text }) => {
    const rest = text.length - TRANSCRIPT_REPLY_CHARS;
    const shown = text.slice(0, TRANSCRIPT_REPLY_CHARS) + (rest > 0 ? `\n(${rest} more)` : '');
    const heading = `${kind}: ${call.name} ${JSON.stringify(call.args)}`;
    return `>>> ${heading} (${countTokens(text)} tokens)\n${shown}\n`;
  });
  return [`===== ${title}`, ...entries].join('\n');
}
