// The time that a warm `pwproxy browser` command adds to the same call over MCP.

import { on } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { spawnSync } from 'node:child_process';

import { atExit, scratchFolder, startProcess } from '../lib/cleanup.js';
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
 * Starts a shell, and gives a function that times one command in it, up to its exit status. Node
 * itself takes several times as long as a shell to start a program.
 * @param {{cwd: string, env: NodeJS.ProcessEnv}} options
 * @returns {(words: string[]) => Promise<number>}
 */
function startShell(options) {
  const shell = startProcess('sh', [], options);
  return async (words) => {
    const line = words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
    const started = performance.now();
    shell.stdin.write(`${line} 2>&1 </dev/null; echo "[status $?]"\n`);
    let printed = '';
    for await (const [chunk] of on(shell.stdout, 'data', { close: ['close'] })) {
      printed += chunk;
      if (/\[status \d+\]\n$/.test(printed)) break;
    }
    if (!printed.endsWith('[status 0]\n')) throw new Error(`${line} failed:\n${printed}`);
    return performance.now() - started;
  };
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
  const time = startShell(options);
  await time([binary, 'browser', 'open', url, ...browserFlags()]);

  const warmUp = Math.ceil(rounds / 10);
  const rows = [];
  const added = [];
  for (const [words, tool, args] of CALLS) {
    const samples = await interleave(warmUp + rounds, {
      mcp: () => sleep(PAUSE_MS).then(async () => (await client.mustCall(tool, args)).ms),
      shell: () => sleep(PAUSE_MS).then(() => time([binary, 'browser', ...words])),
      empty: () => time(['/usr/bin/true']),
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
