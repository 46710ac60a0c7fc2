// Fifty sessions at work at once, each signed in as someone else.

import { serveLogins } from '../lib/logins.js';
import { descendantsMb, residentMb } from '../lib/memory.js';
import { number } from '../lib/report.js';
import { startServer } from '../serve/server.js';

const SESSIONS = 50;
const ROUNDS = 10;

/** @param {import('../lib/report.js').Report} report */
export async function crowd(report) {
  const settings = { MCP_TIMEOUT_SECONDS: '300', PWPROXY_MAX_LIVE_SESSIONS: String(SESSIONS) };
  const [origin, server] = [await serveLogins(), await startServer(settings)];
  const users = Array.from({ length: SESSIONS }, (_, n) => `user${n}x`);
  const signIn = async (/** @type {string} */ user) => {
    const session = await server.newSession();
    await server.call(session, 'browser_navigate', { url: `${origin}/login?${user}` });
    return session;
  };
  const sessions = await Promise.all(users.map(signIn));

  let mixedUp = 0;
  const work = async (/** @type {string} */ user, /** @type {number} */ at) => {
    for (let round = 0; round < ROUNDS; round++) {
      const opened = await server.call(sessions[at], 'browser_navigate', { url: `${origin}/${round}` });
      const page = await server.call(sessions[at], 'get_content', { view: 'full' });
      const isOwn = page.includes(`Cookie ${user}`) && page.includes(`Storage ${user}`);
      const named = new Set(`${opened} ${page}`.match(/user\d+x/g));
      // A session that had to be restored was not live all along.
      if (!isOwn || named.size > 1 || opened.includes('Restored')) mixedUp++;
    }
  };
  await Promise.all(users.map(work));
  const live = await server.liveSessions();
  report.check('Sessions live at once', String(live), String(SESSIONS), live === SESSIONS);
  report.atMost(`Wrong pages in their ${SESSIONS * ROUNDS} reads`, mixedUp, 0);
  const [own, below] = [residentMb(server.pid), descendantsMb(server.pid)];
  report.paragraph(
    `With ${SESSIONS} live sessions, pwproxy holds ${number(own)} MB, and Node and Chromium ${number(below)} MB.`,
  );
  await server.stop();
}
