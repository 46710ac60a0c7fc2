// pwproxy's time over each peer's, and the tables that show it.

import { number } from '../lib/report.js';
import { median, sum } from '../lib/statistics.js';
import { PEERS } from './sides.js';

/** @typedef {import('./sides.js').Peer} Peer */
/**
 * @typedef {object} Timed One step.
 * @property {string} name
 * @property {Record<import('./sides.js').Side, number>} ms Infinity if the side never got there.
 */

const PEER_KEYS = /** @type {Peer[]} */ (Object.keys(PEERS));

/**
 * The median over steps, each against whichever of the peers was fastest in it. A step that none
 * of them finished is left out.
 * @param {Timed[]} steps
 * @param {Peer[]} peers
 */
export function medianRatio(steps, peers) {
  const ratios = steps.flatMap(({ ms }) => {
    const fastest = Math.min(...peers.map((peer) => ms[peer]));
    return Number.isFinite(fastest) ? [ms.pwproxy / fastest] : [];
  });
  return median(ratios);
}

/**
 * @param {import('../lib/report.js').Report} report
 * @param {string} title
 * @param {[string, Timed[]][]} groups A row's label and its steps.
 */
export function tabulate(report, title, groups) {
  const comparisons = [...PEER_KEYS.map((peer) => [peer]), PEER_KEYS];
  report.table(
    [`${title}: median ratio to`, 'Steps', ...Object.values(PEERS), 'the best peer'],
    groups.map(([label, steps]) => [
      label,
      number(steps.length),
      ...comparisons.map((peers) => number(medianRatio(steps, peers), 2)),
    ]),
  );
  const sides = /** @type {const} */ (['pwproxy', ...PEER_KEYS]);
  report.table(
    [`${title}: total ms`, 'pwproxy', ...Object.values(PEERS)],
    groups.map(([label, steps]) => [
      label,
      ...sides.map((side) => number(sum(steps.map(({ ms }) => ms[side]).filter(Number.isFinite)))),
    ]),
  );
}
