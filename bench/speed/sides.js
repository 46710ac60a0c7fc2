// The tools whose speed is compared. Each makes one call of each step, so that their steps line up.

import { TUNING } from '../reader/sides.js';
import { agentBrowserBatching } from '../tasks/agent-browser.js';
import { proxy, upstreamWhole } from '../tasks/playwright.js';

/** @typedef {import('../tasks/agent.js').Driver} Driver */
/** @typedef {keyof typeof PEERS} Peer */
/** @typedef {Peer | 'pwproxy'} Side */
/** @typedef {Awaited<ReturnType<typeof startSides>>} Drivers */

/** Each peer's name in a report. */
export const PEERS = {
  upstream: 'default upstream',
  tuned: 'tuned upstream',
  agentBrowser: 'agent-browser',
};

/** As long as a quick model thinks. It comes before each step, and is not timed. */
export const PAUSE_MS = 1000;

/**
 * A page that is left open could go on working while another side is timed.
 * @param {Driver} driver
 */
export async function leavePage(driver) {
  await driver.send(driver.callsFor([{ action: 'navigate', url: 'about:blank' }])[0]);
}

/** Every browser is started before anything is timed. */
export async function startSides() {
  const drivers = {
    upstream: await upstreamWhole(),
    tuned: await upstreamWhole(TUNING),
    agentBrowser: await agentBrowserBatching(),
    pwproxy: await proxy(),
  };
  for (const driver of Object.values(drivers)) await leavePage(driver);
  return drivers;
}

/**
 * @template From, To
 * @param {Record<Side, From>} sides
 * @param {(value: From) => To} change
 */
export function bySide(sides, change) {
  const entries = Object.entries(sides).map(([side, value]) => [side, change(value)]);
  return /** @type {Record<Side, To>} */ (Object.fromEntries(entries));
}
