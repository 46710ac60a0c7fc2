// The time that a warm `pwproxy browser` command adds to the same call over MCP.

import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { spawn, spawnSync } from 'node:child_process';

import { atExit, scratchFolder } from '../lib/cleanup.js';
import { serve } from '../lib/http.js';
import { number } from '../lib/report.js';
import {
  browserFlags,
  newHome,
  proxyBinary,
  proxyEnvironment,
  startProxy,
} from '../lib/servers.js';
import { interleave, median, quantile } from '../lib/statistics.js';

const PAGE = `<title>Counter</title><button onclick="count.value++">Add</button>
<output id="count">0</output><p>Blue bolts</p>`;

/** @type {[words: string[], tool: string, args: object][]} */
const CALLS = [
  [['tabs'], 'browser_tabs', { action: 'list' }],
  [['find', 'bolts'], 'browser_find', { text: 'bolts' }],
  [['click', 'Add'], 'browser_click', { target: 'Add' }],
  [['browser_snapshot', 'depth=3'], 'browser_snapshot', { depth: 3 }],
];

/** Lets work that follows a reply end, so that it is not timed as part of the other side's call. */
const PAUSE_MS = 30;

/**
 * From starting a program to its end, with all that it printed read.
 * @param {string} program
 * @param {string[]} args
 * @param {{cwd?: string, env?: NodeJS.ProcessEnv}} options
 */
async function time(program, args, options) {
  const started = performance.now();
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  let printed = '';
  for (const pipe of [child.stdout, child.stderr]) pipe.on('data', (chunk) => (printed += chunk));
  const [code] = await once(child, 'close');
  if (code !== 0) throw new Error(`${args.join(' ')} failed:\n${printed}`);
  return performance.now() - started;
}

/**
 * @param {import('../lib/report.js').Report} report
 * @param {number} rounds A tenth as many again come first, to warm up.
 */
export async function latency(report, rounds) {
  const url = await serve((_, response) => {
    response.writeHead(200, { 'content-type': 'text/html' }).end(PAGE);
  });
  const [binary, options] = [
    proxyBinary(),
    { cwd: scratchFolder(), env: proxyEnvironment(newHome()) },
  ];
  const stop = () => void spawnSync(binary, ['browser', 'close', '--all'], options);
  atExit(stop);
  const client = await startProxy();
  await client.mustCall('browser_navigate', { url });
  await time(binary, ['browser', 'open', url, ...browserFlags()], options);

  const warmUp = Math.ceil(rounds / 10);
  const rows = [];
  const added = [];
  for (const [words, tool, args] of CALLS) {
    const samples = await interleave(warmUp + rounds, {
      mcp: () => sleep(PAUSE_MS).then(async () => (await client.mustCall(tool, args)).ms),
      shell: () => sleep(PAUSE_MS).then(() => time(binary, ['browser', ...words], options)),
      empty: () => time('true', [], options),
    });
    const [mcp, shell] = [samples.mcp.slice(warmUp), samples.shell.slice(warmUp)];
    added.push(median(shell) - median(mcp));
    const times = [
      median(mcp),
      median(shell),
      quantile(mcp, 0.95),
      quantile(shell, 0.95),
      median(samples.empty),
    ];
    rows.push([`\`${words.join(' ')}\``, ...times.map((ms) => number(ms, 1))]);
  }
  await client.close();
  stop();

  const format = { unit: 'ms', digits: 1 };
  report.atMost('Added by a warm command, for the worst of four', Math.max(...added), 10, format);
  report.table(
    ['Command, in ms', 'MCP', 'Shell', 'MCP, p95', 'Shell, p95', 'Running `true`'],
    rows,
  );
}
