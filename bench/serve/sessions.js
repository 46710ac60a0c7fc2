// Real browser sessions: eight at work at once, and a hundred asleep.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

import { serve } from '../lib/http.js';
import { run } from '../lib/install.js';
import { residentMb } from '../lib/memory.js';
import { number } from '../lib/report.js';
import { sum } from '../lib/statistics.js';
import { startServer } from './server.js';

const BROWSERS = 8;
const ROUNDS = 10;
const SLEEPERS = 100;
const AT_A_TIME = 2;

/** `/login?NAME` signs in, and every page names who is signed in, by cookie and by storage. */
function site() {
  return serve((request, response) => {
    const name = /^\/login\?(.+)/.exec(request.url ?? '')?.[1];
    const user = name ?? request.headers.cookie?.replace('user=', '');
    response.writeHead(200, { 'content-type': 'text/html', ...(name && { 'set-cookie': `user=${name}` }) });
    response.end(`<h1>Cookie ${user}</h1><p></p><script>${name ? `localStorage.user = '${name}';` : ''}
      document.querySelector('p').textContent = 'Storage ' + localStorage.user</script>`);
  });
}

/**
 * The memory of a process's descendants. Pages that they share are counted once, where Linux says how.
 * @param {number} pid
 * @returns {number}
 */
function descendantsMb(pid) {
  const processes = run('ps', ['-A', '-o', 'pid=,ppid=']).trim().split('\n');
  const pairs = processes.map((line) => line.trim().split(/\s+/).map(Number));
  /** @type {(parent: number) => number[]} */
  const below = (parent) => pairs.filter(([, of]) => of === parent).flatMap(([child]) => [child, ...below(child)]);
  /** @param {number} child */
  const share = (child) => {
    const rollup = `/proc/${child}/smaps_rollup`;
    const kib = fs.existsSync(rollup) && /^Pss:\s+(\d+)/m.exec(fs.readFileSync(rollup, 'utf8'))?.[1];
    return kib ? (Number(kib) * 1024) / 1e6 : residentMb(child);
  };
  return sum(below(pid).map(share));
}

/** @param {import('../lib/report.js').Report} report */
export async function browsers(report) {
  const [origin, server] = [await site(), await startServer({ MCP_TIMEOUT_SECONDS: '300' })];
  await sleep(1000);
  const idle = residentMb(server.pid);
  let mixedUp = 0;
  const work = async (/** @type {string} */ user) => {
    const session = await server.newSession();
    await server.call(session, 'browser_navigate', { url: `${origin}/login?${user}` });
    for (let round = 0; round < ROUNDS; round++) {
      await server.call(session, 'browser_navigate', { url: `${origin}/${round}` });
      const page = await server.call(session, 'get_content', { view: 'full' });
      if (!page.includes(`Cookie ${user}`) || !page.includes(`Storage ${user}`)) mixedUp++;
    }
  };
  await Promise.all(Array.from({ length: BROWSERS }, (_, n) => work(`user${n}`)));
  assert.equal(await server.liveSessions(), BROWSERS);
  report.atMost(`Wrong pages in ${BROWSERS * ROUNDS} reads, ${BROWSERS} browsers at once`, mixedUp, 0);
  const each = [residentMb(server.pid) - idle, descendantsMb(server.pid)].map((mb) => number(mb / BROWSERS, 1));
  report.table(['Memory for each live session', 'MB'], [['In pwproxy', each[0]], ['In Node and Chromium', each[1]]]);
  await server.stop();
}

/** @param {import('../lib/report.js').Report} report */
export async function hibernated(report) {
  const settings = { PWPROXY_MAX_LIVE_SESSIONS: String(AT_A_TIME), PWPROXY_SESSION_IDLE_TIMEOUT: '2' };
  const [origin, server] = [await site(), await startServer(settings)];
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
    while ((await server.liveSessions()) > 0) await sleep(200);
    return residentMb(server.pid) + descendantsMb(server.pid);
  };
  // The first session pays for what all of them share.
  const [one, all] = [await fillTo(1), await fillTo(1 + SLEEPERS)];
  report.atMost(`Each of ${SLEEPERS} hibernated sessions`, (all - one) / SLEEPERS, 1, { unit: 'MB', digits: 2 });
  assert.match(await server.call(sessions[7], 'browser_navigate', { url: `${origin}/awake` }), /Cookie user7/);
  await server.stop();
}
