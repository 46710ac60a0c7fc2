// The time to a session's first page, and the memory that the session then holds.

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

import { serveLogins } from '../lib/logins.js';
import { descendantsMb, residentMb } from '../lib/memory.js';
import { number } from '../lib/report.js';
import { startProxy, startUpstream } from '../lib/servers.js';
import { interleave, median } from '../lib/statistics.js';
import { usedHome } from '../overhead/start.js';

const ROUNDS = 7;
/** From the handshake to the first call, as while a person types a prompt. Also between sessions. */
const PAUSE_MS = 4000;
/** These come after a pause each, and as many again one straight after the other. */
const FURTHER = 3;

/** @typedef {import('../lib/mcp.js').McpClient} Client */

/** @param {Client} client */
const totalMb = ({ pid }) => residentMb(pid) + descendantsMb(pid);

/** @param {import('../lib/report.js').Report} report */
export async function firstPages(report) {
  const [origin, home] = [await serveLogins(), await usedHome()];
  const url = `${origin}/login?first`;

  async function upstream() {
    const client = await startUpstream();
    await client.listTools();
    await sleep(PAUSE_MS);
    const { ms } = await client.mustCall('browser_navigate', { url });
    await sleep(PAUSE_MS);
    const mb = totalMb(client);
    await client.close();
    console.error('Playwright MCP', { first: ms, mb });
    return { first: ms, mb };
  }

  async function proxy() {
    const client = await startProxy({ home });
    /** @param {boolean} isNew */
    const firstPage = async (isNew) => {
      const started = performance.now();
      if (isNew) await client.mustCall('create_new_session');
      const { text } = await client.mustCall('browser_navigate', { url });
      assert.match(text, /Cookie first/);
      return performance.now() - started;
    };
    await client.listTools();
    await sleep(PAUSE_MS);
    const first = await firstPage(false);
    await sleep(PAUSE_MS);
    const mb = totalMb(client);
    const [paused, atOnce] = /** @type {number[][]} */ ([[], []]);
    for (let n = 0; n < FURTHER; n++) {
      if (n > 0) await sleep(PAUSE_MS);
      paused.push(await firstPage(true));
    }
    for (let n = 0; n < FURTHER; n++) atOnce.push(await firstPage(true));
    await sleep(PAUSE_MS);
    const furtherMb = (totalMb(client) - mb) / (2 * FURTHER);
    await client.close();
    const sample = { first, mb, furtherMb, paused: median(paused), atOnce: median(atOnce) };
    console.error('pwproxy', sample);
    return sample;
  }

  const samples = await interleave(
    ROUNDS,
    /** @type {Record<string, () => Promise<Record<string, number>>>} */ ({ upstream, proxy }),
  );
  /** @type {(side: string, figure: string) => number} */
  const of = (side, figure) => median(samples[side].map((sample) => sample[figure]));
  const ratio = (/** @type {string} */ figure) => of('proxy', figure) / of('upstream', 'first');

  report.atMost('Memory of a further session', of('proxy', 'furtherMb'), 80, { unit: 'MB' });
  report.atMost("A further session's first page, against upstream's", ratio('paused'), 0.5, { digits: 2 });
  report.atMost('The same straight after another, with no spare context', ratio('atOnce'), 0.5, { digits: 2 });
  report.atMost("The first page, 4 s after the handshake, against upstream's", ratio('first'), 0.4, { digits: 2 });
  report.table(
    ['Medians', 'First page, ms', 'Memory, MB'],
    [
      ['Playwright MCP', number(of('upstream', 'first')), number(of('upstream', 'mb'))],
      ['pwproxy, first session', number(of('proxy', 'first')), number(of('proxy', 'mb'))],
      ['pwproxy, a further session', number(of('proxy', 'paused')), number(of('proxy', 'furtherMb'))],
      ['The same, with no spare context', number(of('proxy', 'atOnce')), ''],
    ],
  );
}
