// Runs a task once, and prices it.

import { sum } from '../lib/statistics.js';
import { countTokens } from '../lib/tokens.js';
import { Agent } from './agent.js';

/** @typedef {import('./agent.js').Turn} Turn */
/** @typedef {{turns: Turn[], failure?: string}} Outcome */
/** @typedef {{read: number, calls: number, billed: number, cached: number}} Cost */

/** What a prompt cache charges for a token, where one that is not cached costs 1. */
export const CACHE_PRICE = { read: 0.1, write: 1.25 };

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
 * With a cache, which is empty when a task starts, it writes what is new and reads the rest.
 * @param {number[]} replies The tokens of each reply of one task.
 * @param {number} toolList
 * @returns {Cost}
 */
export function cost(replies, toolList) {
  let [read, billed, cached] = [0, toolList, CACHE_PRICE.write * toolList];
  for (const tokens of replies) {
    cached += CACHE_PRICE.read * (toolList + read) + CACHE_PRICE.write * tokens;
    read += tokens;
    billed += toolList + read;
  }
  return { read, calls: replies.length, billed, cached };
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
    cached: sum(costs.map(({ cached }) => cached)),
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
