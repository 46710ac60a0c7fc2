// A hundred real browser sessions, asleep.

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

import { serveLogins } from '../lib/logins.js';
import { descendantsMb, residentMb } from '../lib/memory.js';
import { startServer } from './server.js';

const SLEEPERS = 100;
const AT_A_TIME = 2;

/** @param {import('../lib/report.js').Report} report */
export async function hibernated(report) {
  const settings = {
    PWPROXY_MAX_LIVE_SESSIONS: String(AT_A_TIME),
    PWPROXY_SESSION_IDLE_TIMEOUT: '2',
    PWPROXY_UNUSED_BROWSER_TIMEOUT: '1',
  };
  const [origin, server] = [await serveLogins(), await startServer(settings)];
  /** @type {string[]} */
  const sessions = [];
  /** @param {number} total */
  const fillTo = async (total) => {
    const add = async () => {
      while (sessions.length < total) {
        const index = sessions.push('') - 1;
        sessions[index] = await server.newSession();
        await server.call(sessions[index], 'browser_navigate', { url: `${origin}/login?user${index}` });
      }
    };
    await Promise.all(Array.from({ length: AT_A_TIME }, add));
    while ((await server.liveSessions()) > 0 || descendantsMb(server.pid) > 0) await sleep(200);
    return residentMb(server.pid);
  };
  // The first session pays for what all of them share.
  const [one, all] = [await fillTo(1), await fillTo(1 + SLEEPERS)];
  report.atMost(`Each of ${SLEEPERS} hibernated sessions`, (all - one) / SLEEPERS, 1, { unit: 'MB', digits: 2 });
  assert.match(await server.call(sessions[7], 'browser_navigate', { url: `${origin}/awake` }), /Cookie user7/);
  await server.stop();
}
