// What tasks cost an agent in tokens and calls, through pwproxy and through its peers.

import fs from 'node:fs';
import path from 'node:path';

import { benchmark, DOCS, number } from './lib/report.js';
import { sum } from './lib/statistics.js';
import { countTokens } from './lib/tokens.js';
import { agentBrowserGrep, agentBrowserWhole } from './tasks/agent-browser.js';
import { APPLICATION_TASKS } from './tasks/applications.js';
import { attempt, CACHE_PRICE, cost, total, transcript } from './tasks/attempt.js';
import { barChart } from './tasks/chart.js';
import { proxy, proxyBatching, upstreamExpert, upstreamWhole } from './tasks/playwright.js';
import { replayed } from './tasks/replay.js';
import { proxyShell } from './tasks/shell.js';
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
 * @property {number} refused Actions on a ref that were answered with an error.
 * @typedef {Measured & Cost} Row Its totals are NaN unless every task was finished.
 */

/** @type {Record<string, Peer>} */
const PEERS = {
  pwproxy: { label: 'pwproxy', start: proxy },
  batch: { label: 'pwproxy, batches', start: proxyBatching },
  replay: { label: 'pwproxy, edit task replayed', start: proxy },
  shell: { label: 'pwproxy, from a shell', start: proxyShell },
  upstream: { label: 'Playwright MCP, whole pages', start: upstreamWhole },
  expert: { label: 'Playwright MCP, used expertly', start: upstreamExpert },
  'agent-browser': { label: 'agent-browser, whole pages', start: agentBrowserWhole },
  grep: { label: 'agent-browser, through grep', start: agentBrowserGrep },
};

/** The rows that can do each task in a full application. docs/benchmarks.md says what stops the rest. */
const ABLE = /** @type {Record<string, string[]>} */ ({
  flow: ['pwproxy'],
  notebook: ['pwproxy', 'upstream', 'expert', 'agent-browser', 'grep'],
});

const EVERY_TASK = { ...TASKS, ...APPLICATION_TASKS };
const TOOL_LIST_LIMIT = 2700;
const SKILL_LIMIT = 700;

const OPTIONS = {
  peers: { help: 'which rows to run', default: Object.keys(PEERS).join(',') },
  tasks: { help: 'which tasks to run', default: Object.keys(EVERY_TASK).join(',') },
  transcript: { help: 'print every call and reply' },
};

/** @param {{label: string}} row */
const isOurs = ({ label }) => label.startsWith('pwproxy');

/**
 * Every ref that the agent uses is good, so any error in answer to one counts.
 * @param {import('./tasks/agent.js').Turn} turn
 */
const isRefusal = ({ call, isError }) =>
  isError && /target":|"words":\["(click|type)"/i.test(JSON.stringify(call.args));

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
  let refused = 0;
  for (const [name, task] of tasks) {
    const { turns, failure } = await attempt(
      key === 'replay' ? replayed(task, driver) : task,
      driver,
    );
    if (printsTranscript) console.log(transcript(`${label}: ${name}`, turns));
    console.error(`${label}: ${name} ${failure ? `FAILED: ${failure}` : 'done'}`);
    refused += turns.filter(isRefusal).length;
    const replies = turns.map(({ text }) => countTokens(text));
    if (!failure) finished.set(name, cost(replies, toolList));
  }
  await driver.close();
  const totals =
    finished.size === tasks.length
      ? total([...finished.values()])
      : { read: NaN, calls: NaN, billed: NaN, cached: NaN };
  const instructions = countTokens(driver.instructions);
  return { label, toolList, instructions, finished, attempted: tasks.length, refused, ...totals };
}

/**
 * @param {Report} report
 * @param {Record<string, Row | undefined>} rows
 * @param {Row[]} inApplications
 * @param {boolean} allTasks The targets on totals mean nothing for fewer.
 */
function judge(report, rows, inApplications, allTasks) {
  const ran = [...Object.values(rows).flatMap((row) => row ?? []), ...inApplications];
  const failed = ran.reduce((count, row) => count + row.attempted - row.finished.size, 0);
  report.atMost('Tasks not finished, in any row', failed, 0);
  report.atMost('Good refs refused by pwproxy', sum(ran.filter(isOurs).map((row) => row.refused)), 0);

  const { pwproxy, batch, replay, shell, expert, grep } = rows;
  if (pwproxy) {
    const [measured, target] = [pwproxy.toolList, TOOL_LIST_LIMIT].map((count) => `${number(count)} tokens`);
    report.check('Tool list', measured, `under ${target}`, pwproxy.toolList < TOOL_LIST_LIMIT);
  }
  if (pwproxy && allTasks) {
    report.atMost('Calls', pwproxy.calls, 23);
    report.atMost('Read', pwproxy.read, 6800, { unit: 'tokens' });
    if (expert) {
      const ratio = pwproxy.billed / expert.billed;
      report.atMost('Billed, against the expert row', ratio, 0.6, { digits: 2 });
    }
  }
  if (batch && allTasks) report.atMost('Calls with batches', batch.calls, 19);
  if (replay) report.atMost('Calls to replay the edit task', replay.calls, 1);
  if (shell) report.atMost('The skill', shell.toolList, SKILL_LIMIT, { unit: 'tokens' });
  if (shell && grep && allTasks) {
    const ratio = shell.billed / grep.billed;
    report.atMost('Billed from a shell, against agent-browser through grep', ratio, 0.4, { digits: 2 });
  }
}

/**
 * @param {Report} report
 * @param {Row[]} rows
 */
function tabulateTotals(report, rows) {
  report.paragraph(
    'The agent is a script, not a model: it knows what to look for and takes no wrong turn. ' +
      `With prompt caching, a token costs ${CACHE_PRICE.write} when it is first sent ` +
      `and ${CACHE_PRICE.read} each time after.`,
  );
  report.table(
    ['Tool', 'Read', 'Calls', 'Tool list', 'Billed', 'Billed with caching', 'Instructions'],
    rows.map(({ label, read, calls, toolList, billed, cached, instructions }) => [
      label,
      ...[read, calls, toolList, billed, cached, instructions].map((value) => number(value)),
    ]),
  );
}

/**
 * Each way of using pwproxy against whichever peer does best by each figure.
 * @param {Report} report
 * @param {Row[]} rows Those that finished every task.
 */
function tabulateAgainstBest(report, rows) {
  const [ours, peers] = [rows.filter(isOurs), rows.filter((row) => !isOurs(row))];
  if (ours.length === 0 || peers.length === 0) return;
  /** @type {[string, (row: Row) => number][]} */
  const figures = [
    ['Read', (row) => row.read],
    ['Calls', (row) => row.calls],
    ['Billed', (row) => row.billed],
    ['Billed with caching', (row) => row.cached],
    ['Billed, less the tool list', (row) => row.billed - row.toolList * (row.calls + row.attempted)],
  ];
  report.table(
    ['Ratio to the best peer', 'That peer', ...ours.map(({ label }) => label)],
    figures.map(([name, of]) => {
      const [best] = peers.toSorted((a, b) => of(a) - of(b));
      return [name, best.label, ...ours.map((row) => number(of(row) / of(best), 2))];
    }),
  );
}

/**
 * @param {Report} report
 * @param {Row[]} rows
 * @param {string[]} tasks
 */
function tabulateTasks(report, rows, tasks) {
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
  const bars = rows.map(({ label, billed, cached, calls, read }) => ({
    label,
    ours: isOurs({ label }),
    values: [billed, cached, calls, read],
  }));
  const chart = barChart(['Tokens billed', 'With caching', 'Calls', 'Tokens read'], bars);
  fs.writeFileSync(path.join(DOCS, 'benchmark-tasks.svg'), chart);
}

await benchmark('tasks', OPTIONS, async (report, options) => {
  const picked = options.pick('tasks', EVERY_TASK).map(([name]) => name);
  /** @type {Tasks} */
  const tasks = [];
  for (const [name, start] of Object.entries(TASKS)) {
    if (picked.includes(name)) tasks.push([name, await start()]);
  }
  const applications = Object.entries(APPLICATION_TASKS).filter(([name]) => picked.includes(name));

  /** @type {Record<string, Row>} */
  const rows = {};
  /** @type {Row[]} */
  const inApplications = [];
  const printsTranscript = options.isSet('transcript');
  for (const [key] of options.pick('peers', PEERS)) {
    const own = tasks.filter(([name]) => key !== 'replay' || name === 'edit');
    if (own.length > 0) rows[key] = await measure(key, own, printsTranscript);
    const doable = applications.filter(([name]) => ABLE[name].includes(key));
    if (doable.length > 0) inApplications.push(await measure(key, doable, printsTranscript));
  }

  judge(report, rows, inApplications, tasks.length === Object.keys(TASKS).length);
  const names = (/** @type {Tasks} */ some) => some.map(([name]) => name);
  const complete = Object.values(rows).filter(({ finished }) => finished.size === tasks.length);
  if (tasks.length > 0) {
    tabulateTotals(report, Object.values(rows));
    tabulateAgainstBest(report, complete);
    tabulateTasks(report, Object.values(rows), names(tasks));
  }
  if (inApplications.length > 0) {
    report.paragraph('In full applications, which are not part of the totals:');
    tabulateTasks(report, inApplications, names(applications));
  }
  if (options.isSet('write')) writeChart(complete);
});
