// A proxy with the usual number of sessions, and one with ten times as many.

import { residentMb } from '../lib/memory.js';
import { sessionIdIn } from '../soak/agent.js';
import { checkedCall, compare, FACTOR, openList, startPlayed, timeCommand } from './compare.js';

const USUAL_SESSIONS = 12;

/** The rest hibernate. */
const LIVE_SHARE = 1 / 3;
const ROWS = 20;
const WARM_UP_CALLS = 5;
const CALL_ROUNDS = 201;
const START_ROUNDS = 11;

/** @typedef {Awaited<ReturnType<typeof filled>>} Side */

/** @param {import('./compare.js').Proxy} proxy */
async function addSession(proxy) {
  const created = await checkedCall(proxy, 'create_new_session', {}, 'session_id');
  const opened = await openList(proxy, 1, ROWS);
  return { id: sessionIdIn(created.text), ms: created.ms + opened.ms };
}

/**
 * One more session comes first, and pays for what all of them share.
 * @param {number} count
 */
async function filled(count) {
  const proxy = await startPlayed({
    env: { PWPROXY_MAX_LIVE_SESSIONS: String(1 + count * LIVE_SHARE) },
  });
  const ids = [(await addSession(proxy)).id];
  for (let call = 0; call < WARM_UP_CALLS; call++) await openList(proxy, 1, ROWS);
  const sharedMb = residentMb(proxy.pid);
  while (ids.length <= count) ids.push((await addSession(proxy)).id);
  return { proxy, ids, addedMb: residentMb(proxy.pid) - sharedMb };
}

/** @type {import('./compare.js').Case<Side>[]} */
const CALLS = [
  { label: 'Memory that they add, MB', work: 10, cost: async ({ addedMb }) => addedMb },
  {
    label: 'A call that names its session',
    work: 1,
    async cost({ proxy, ids }, round) {
      const text = `Round ${round}`;
      const args = { target: 'Note', text, session_id: ids.at(-2) };
      return (await checkedCall(proxy, 'browser_type', args, text)).ms;
    },
  },
  {
    label: '`list_sessions`',
    work: 10,
    cost: async ({ proxy }) => (await checkedCall(proxy, 'list_sessions', {}, '(current)')).ms,
  },
];

/** @type {import('./compare.js').Case<Side>[]} */
const STARTS = [
  {
    label: '`sessions list`',
    work: 10,
    cost: ({ proxy, ids }) => timeCommand(proxy, ['sessions', 'list'], ids[0]),
  },
  {
    label: 'Waking a session',
    work: 1,
    cost: async ({ proxy, ids }, round) =>
      (await checkedCall(proxy, 'browser_snapshot', { session_id: ids[round] }, 'Restored')).ms,
  },
  {
    label: 'A new session and its first page',
    work: 1,
    cost: async ({ proxy }) => (await addSession(proxy)).ms,
  },
];

export async function sessions() {
  const sides = [await filled(USUAL_SESSIONS), await filled(USUAL_SESSIONS * FACTOR)];
  const rows = [
    ...(await compare(CALL_ROUNDS, sides, CALLS)),
    ...(await compare(START_ROUNDS, sides, STARTS)),
  ];
  for (const { proxy } of sides) await proxy.close();
  return { unit: 'sessions', usual: USUAL_SESSIONS, rows };
}
