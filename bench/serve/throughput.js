// Calls per second over REST, with a scripted upstream, beside the same servers called directly.

import path from 'node:path';

import { REPOSITORY } from '../lib/install.js';
import { McpClient } from '../lib/mcp.js';
import { number } from '../lib/report.js';
import { proxyCommand } from '../lib/servers.js';
import { startServer } from './server.js';

const SESSIONS = 50;
const WARM_UP_CALLS = 200;
const CALLS = 400;
const TARGET = 2000;
const SCRIPTED = path.join(REPOSITORY, 'tests', 'upstream', 'scripted.js');

/**
 * Each caller makes its calls one after another, and all callers run at once.
 * @param {((text: string) => Promise<string>)[]} callers
 */
async function drive(callers) {
  let wrong = 0;
  const make = (/** @type {number} */ calls) =>
    Promise.all(
      callers.map(async (echo, caller) => {
        for (let call = 0; call < calls; call++) {
          if (!(await echo(`<${caller}:${call}>`)).includes(`<${caller}:${call}>`)) wrong++;
        }
      }),
    );
  await make(WARM_UP_CALLS);
  const started = performance.now();
  await make(CALLS);
  return { rate: (1000 * callers.length * CALLS) / (performance.now() - started), wrong };
}

/** @param {import('../lib/report.js').Report} report */
export async function throughput(report) {
  const many = Array.from({ length: SESSIONS });
  const clients = await Promise.all(many.map(() => new McpClient(process.execPath, [SCRIPTED], {}).initialize()));
  const direct = await drive(clients.map((client) => async (text) => (await client.mustCall('echo', { text })).text));
  await Promise.all(clients.map((client) => client.close()));

  const server = await startServer({ PWPROXY_MAX_LIVE_SESSIONS: String(SESSIONS) }, [process.execPath, SCRIPTED]);
  const sessions = await Promise.all(many.map(server.newSession));
  const { rate, wrong } = await drive(sessions.map((session) => (text) => server.call(session, 'echo', { text })));
  await server.stop();

  const made = SESSIONS * (WARM_UP_CALLS + CALLS);
  const stored = JSON.parse(proxyCommand(server.home, ['stats', '--json'])).tools[0].calls;
  report.check(`Calls a second over ${SESSIONS} sessions`, number(rate), `at least ${number(TARGET)}`, rate >= TARGET);
  report.atMost(`Of ${number(made)} calls, lost or mixed up`, wrong + made - stored, 0);
  report.paragraph(
    `Called directly over stdio, with nothing stored, the same servers answer ${number(direct.rate)} calls a second; ` +
      `pwproxy runs at ${number(rate / direct.rate, 2)} of that.`,
  );
}
