// A page of the usual size, and one with ten times the rows.

import { payButton, payRefIn } from '../soak/agent.js';
import { customer, orderName } from '../soak/orders.js';
import { checkedCall, compare, FACTOR, openList, startPlayed } from './compare.js';

const USUAL_ROWS = 150;
const ROUNDS = 21;

/** @typedef {{proxy: import('./compare.js').Proxy, rows: number, list: number}} Side */

/**
 * Opens a new list, so that no cache knows it, and picks the order in its middle.
 * @param {Side} side
 */
async function fresh(side) {
  const [list, row] = [++side.list, side.rows >> 1];
  const { ms } = await openList(side.proxy, list, side.rows);
  return { ms, order: orderName(list, row), buyer: customer(list, row) };
}

/** @param {Side} side */
async function search(side) {
  const { order, buyer } = await fresh(side);
  const { ms, text } = await checkedCall(side.proxy, 'get_content', { search_for: order }, buyer);
  return { ms, order, ref: payRefIn(text, order) };
}

/** @type {(side: Side, target: string, says: string) => Promise<number>} */
const click = async ({ proxy }, target, says) =>
  (await checkedCall(proxy, 'browser_click', { target }, says)).ms;

/** @type {import('./compare.js').Case<Side>[]} */
const CASES = [
  { label: 'First view', work: 10, cost: async (side) => (await fresh(side)).ms },
  { label: 'Search with `get_content`', work: 10, cost: async (side) => (await search(side)).ms },
  {
    label: 'Click by ref, and its change',
    work: 10,
    async cost(side) {
      const { order, ref } = await search(side);
      return click(side, ref, `Paid ${order}`);
    },
  },
  {
    label: 'Click by description',
    work: 10,
    async cost(side) {
      const { order } = await fresh(side);
      return click(side, payButton(order), `Paid ${order}`);
    },
  },
  {
    label: 'Click that replaces every row',
    work: 10,
    async cost(side) {
      await fresh(side);
      return click(side, 'button "Redraw"', 'Redrawn');
    },
  },
  {
    label: 'Click by a stale ref, healed',
    work: 10,
    async cost(side) {
      const { ref } = await search(side);
      await click(side, 'button "Redraw"', 'Redrawn');
      return click(side, ref, `Healed stale ref ${ref}`);
    },
  },
];

export async function pages() {
  const sides = [];
  for (const rows of [USUAL_ROWS, USUAL_ROWS * FACTOR]) {
    sides.push({ proxy: await startPlayed(), rows, list: 0 });
  }
  const rows = await compare(ROUNDS, sides, CASES);
  for (const { proxy } of sides) await proxy.close();
  return { unit: 'rows', usual: USUAL_ROWS, rows };
}
