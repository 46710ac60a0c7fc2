// The time that the default chain adds to a call, beside a direct connection to the same upstream.

import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

import { serve } from '../lib/http.js';
import { number } from '../lib/report.js';
import { startProxy, startUpstream } from '../lib/servers.js';
import { interleave, median, quantile } from '../lib/statistics.js';

/** @typedef {import('../lib/mcp.js').McpClient} McpClient */
/** @typedef {Record<'direct' | 'proxied', number[]>} Timings */

const SMALL_CALLS = {
  browser_tabs: { action: 'list' },
  browser_network_requests: { static: true },
};
const SMALL_ROUNDS = 600;
const LARGE_ROUNDS = 60;
const CACHED_ROUNDS = 5;
const ROWS_IN_A_MEGABYTE = 2500;
const PAGE_TIMEOUT_MS = 60_000;

/** Lets work that follows a reply end, so that it is not timed as part of the other side's call. */
const PAUSE_MS = { small: 2, large: 100 };

/**
 * Opens a table that can be changed without a tool call.
 * @param {McpClient} client
 * @param {number} rows
 * @returns {Promise<(heading: string) => Promise<void>>} Changes its heading.
 */
async function openTable(client, rows) {
  const page = new EventEmitter();
  const html = fs.readFileSync(new URL('table.html', import.meta.url));
  const origin = await serve((request, response) => {
    if (request.url === '/changes') {
      response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
      page.emit('listening', response);
    } else if (request.url === '/changed') {
      response.end();
      page.emit('changed');
    } else {
      response.writeHead(200, { 'content-type': 'text/html' }).end(html);
    }
  });
  /** @param {string} event */
  const next = (event) => once(page, event, { signal: AbortSignal.timeout(PAGE_TIMEOUT_MS) });

  const [[stream]] = await Promise.all([
    next('listening'),
    client.mustCall('browser_navigate', { url: `${origin}/?rows=${rows}` }),
  ]);
  return async (heading) => {
    stream.write(`data: ${heading}\n\n`);
    await next('changed');
  };
}

/**
 * @param {{direct: McpClient, proxied: McpClient}} clients
 * @param {number} rounds A tenth as many again come first, to warm up.
 * @param {(client: McpClient, round: number) => Promise<number>} time
 * @returns {Promise<Timings>}
 */
async function compare({ direct, proxied }, rounds, time) {
  const warmUp = Math.ceil(rounds / 10);
  const samples = await interleave(warmUp + rounds, {
    direct: (round) => time(direct, round),
    proxied: (round) => time(proxied, round),
  });
  return { direct: samples.direct.slice(warmUp), proxied: samples.proxied.slice(warmUp) };
}

/** @param {Timings} timings */
const added = ({ direct, proxied }) => proxied.map((ms, round) => ms - direct[round]);

/**
 * @param {string} label
 * @param {Timings} timings
 * @param {number} digits
 */
function row(label, timings, digits) {
  const medians = [timings.direct, timings.proxied, added(timings)].map(median);
  const middleHalf = [0.25, 0.75].map((at) => number(quantile(added(timings), at), digits));
  return [label, ...medians.map((ms) => number(ms, digits)), middleHalf.join(' to ')];
}

/**
 * @param {import('../lib/report.js').Report} report
 * @param {(rounds: number) => number} scaled
 */
export async function latency(report, scaled) {
  const clients = { direct: await startUpstream(), proxied: await startProxy() };
  const rows = [];

  for (const client of Object.values(clients)) await openTable(client, 3);
  for (const [tool, args] of Object.entries(SMALL_CALLS)) {
    const timings = await compare(clients, scaled(SMALL_ROUNDS), async (client) => {
      await sleep(PAUSE_MS.small);
      return (await client.mustCall(tool, args)).ms;
    });
    report.atMost(`Added to \`${tool}\``, median(added(timings)), 1, { unit: 'ms', digits: 2 });
    rows.push(row(`\`${tool}\``, timings, 2));
  }

  const change = new Map();
  for (const client of Object.values(clients)) {
    change.set(client, await openTable(client, ROWS_IN_A_MEGABYTE));
  }
  const bytes = Buffer.byteLength((await clients.direct.mustCall('browser_snapshot')).text);
  assert.ok(bytes >= 1e6, `the large page has a snapshot of only ${bytes} bytes`);

  const fresh = await compare(clients, scaled(LARGE_ROUNDS), async (client, round) => {
    const heading = `revision ${round}`;
    await change.get(client)(heading);
    await sleep(PAUSE_MS.large);
    const { text, ms } = await client.mustCall('browser_snapshot');
    assert.ok(text.includes(heading), `a snapshot did not show "${heading}"`);
    return ms;
  });
  const cached = await compare(clients, scaled(CACHED_ROUNDS), async (client) => {
    await sleep(PAUSE_MS.large);
    return (await client.mustCall('browser_snapshot')).ms;
  });
  report.atMost('Added to a 1 MB snapshot', median(added(fresh)), 60, { unit: 'ms' });
  rows.push(
    row(`\`browser_snapshot\` of ${number(bytes / 1e6, 2)} MB`, fresh, 0),
    row('The same, page unchanged', cached, 0),
  );

  report.table(['Median ms', 'Direct', 'pwproxy', 'Added', 'Added, middle half'], rows);
  for (const client of Object.values(clients)) await client.close();
}
