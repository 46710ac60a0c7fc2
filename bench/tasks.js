// What five tasks cost an agent in tokens and calls, through pwproxy and through its peers.

import fs from 'node:fs';
import path from 'node:path';

import { benchmark, DOCS, number } from './lib/report.js';
import { countTokens } from './lib/tokens.js';
import { agentBrowserGrep, agentBrowserWhole } from './tasks/agent-browser.js';
import { attempt, cost, total, transcript } from './tasks/attempt.js';
import { barChart } from './tasks/chart.js';
import { proxy, proxyBatching, upstreamExpert, upstreamWhole } from './tasks/playwright.js';
import { replayed } from './tasks/replay.js';
import { TASKS } from './tasks/workload.js';

/** @typedef {import('./lib/report.js').Report} Report */
/** @typedef {import('./tasks/attempt.js').Cost} Cost */
/** @typedef {[string, import('./tasks/workload.js').Task][]} Tasks */
/** @typedef {{label: string, start(): Promise<import('./tasks/agent.js').Driver>}} Peer */

/**
 * @typedef {object} Measured
 * @property {string} label
 * @property {number} toolList
 * @property {number} instructions
 * @property {Map<string, Cost>} finished By task.
 * @property {number} attempted
 * @typedef {Measured & Cost} Row Its totals are NaN unless every task was finished.
 */

/** @type {Record<string, Peer>} */
const PEERS = {
  pwproxy: { label: 'pwproxy', start: proxy },
  batch: { label: 'pwproxy, batches', start: proxyBatching },
  replay: { label: 'pwproxy, edit task replayed', start: proxy },
  upstream: { label: 'Playwright MCP, whole pages', start: upstreamWhole },
  expert: { label: 'Playwright MCP, used expertly', start: upstreamExpert },
  'agent-browser': { label: 'agent-browser, whole pages', start: agentBrowserWhole },
  grep: { label: 'agent-browser, through grep', start: agentBrowserGrep },
};

const OPTIONS = {
  peers: { help: 'which rows to run', default: Object.keys(PEERS).join(',') },
  tasks: { help: 'which tasks to run', default: Object.keys(TASKS).join(',') },
  transcript: { help: 'print every call and reply' },
};

/**
 * @param {string} key
 * @param {Tasks} tasks
 * @param {boolean} printsTranscript
 * @returns {Promise<Row>}
 */
async function measure(key, tasks, printsTranscript) {
  const { label, start } = PEERS[key];
  const driver = await start();
  const toolList = countTokens(driver.toolList);
  const finished = new Map();
  for (const [name, task] of tasks) {
    const { turns, failure } = await attempt(
      key === 'replay' ? replayed(task, driver) : task,
      driver,
    );
    if (printsTranscript) console.log(transcript(`${label}: ${name}`, turns));
    console.error(`${label}: ${name} ${failure ? `FAILED: ${failure}` : 'done'}`);
    const replies = turns.map(({ text }) => countTokens(text));
    if (!failure) finished.set(name, cost(replies, toolList));
  }
  await driver.close();
  const totals =
    finished.size === tasks.length
      ? total([...finished.values()])
      : { read: NaN, calls: NaN, billed: NaN };
  const instructions = countTokens(driver.instructions);
  return { label, toolList, instructions, finished, attempted: tasks.length, ...totals };
}

/**
 * @param {Report} report
 * @param {Record<string, Row | undefined>} rows
 * @param {boolean} allTasks The targets on totals mean nothing for fewer.
 */
function judge(report, rows, allTasks) {
  const ran = Object.values(rows).flatMap((row) => row ?? []);
  const failed = ran.reduce((count, row) => count + row.attempted - row.finished.size, 0);
  report.atMost('Tasks not finished, in any row', failed, 0);

  const { pwproxy, batch, replay, expert } = rows;
  if (pwproxy) report.atMost('Tool list', pwproxy.toolList, 3200, { unit: 'tokens' });
  if (pwproxy && allTasks) {
    report.atMost('Calls', pwproxy.calls, 27);
    report.atMost('Read', pwproxy.read, 7500, { unit: 'tokens' });
    if (expert) {
      const ratio = pwproxy.billed / expert.billed;
      report.atMost('Billed, against the expert row', ratio, 0.6, { digits: 2 });
    }
  }
  if (batch && allTasks) report.atMost('Calls with batches', batch.calls, 19);
  if (replay) report.atMost('Calls to replay the edit task', replay.calls, 1);
}

/**
 * @param {Report} report
 * @param {Row[]} rows
 * @param {string[]} tasks
 */
function tabulate(report, rows, tasks) {
  report.table(
    ['Tool', 'Read', 'Calls', 'Tool list', 'Billed', 'Instructions'],
    rows.map(({ label, read, calls, toolList, billed, instructions }) => [
      label,
      ...[read, calls, toolList, billed, instructions].map((value) => number(value)),
    ]),
  );
  report.table(
    ['Read (calls)', ...tasks],
    rows.map(({ label, finished }) => [
      label,
      ...tasks.map((task) => {
        const taskCost = finished.get(task);
        return taskCost ? `${number(taskCost.read)} (${taskCost.calls})` : '';
      }),
    ]),
  );
}

/** @param {Row[]} rows */
function writeChart(rows) {
  const bars = rows.map(({ label, billed, calls, read }) => ({
    label,
    ours: label.startsWith('pwproxy'),
    values: [billed, calls, read],
  }));
  const chart = barChart(['Tokens billed', 'Calls', 'Tokens read'], bars);
  fs.writeFileSync(path.join(DOCS, 'benchmark-tasks.svg'), chart);
}

await benchmark('tasks', OPTIONS, async (report, options) => {
  const peers = options.pick('peers', PEERS);
  /** @type {Tasks} */
  const tasks = [];
  for (const [name, start] of options.pick('tasks', TASKS)) tasks.push([name, await start()]);

  /** @type {Record<string, Row>} */
  const rows = {};
  for (const [key] of peers) {
    const own = tasks.filter(([name]) => key !== 'replay' || name === 'edit');
    if (own.length > 0) rows[key] = await measure(key, own, options.isSet('transcript'));
  }

  judge(report, rows, tasks.length === Object.keys(TASKS).length);
  tabulate(
    report,
    Object.values(rows),
    tasks.map(([name]) => name),
  );
  if (options.isSet('write')) {
    writeChart(Object.values(rows).filter(({ finished }) => finished.size === tasks.length));
  }
});
