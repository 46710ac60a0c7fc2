// How long a requester waits for the browser's URL, beside the browser's own start.

import { once } from 'node:events';
import readline from 'node:readline';

import { killGroup, scratchFolder, startProcess } from './lib/cleanup.js';
import { serve } from './lib/http.js';
import { benchmark, number } from './lib/report.js';
import { browserPath, newHome, proxyBinary, proxyEnvironment, SANDBOX_FLAGS } from './lib/servers.js';
import { interleave, median, quantile } from './lib/statistics.js';

const OPTIONS = { rounds: { help: 'how many starts of each', default: '15' } };

const QUIET = ['--no-first-run', '--disable-background-networking', '--disable-component-update'];

/**
 * @param {import('node:stream').Readable | null} output
 * @param {RegExp} pattern
 */
async function firstMatch(output, pattern) {
  for await (const line of output ? readline.createInterface(output) : []) {
    const found = pattern.exec(line);
    if (found) return found[0];
  }
  throw new Error(`The program ended without printing ${pattern}.`);
}

/** From spawning the browser on a new profile until it prints its own URL. */
async function timeBrowser() {
  const flags = ['--headless', '--remote-debugging-port=0', `--user-data-dir=${scratchFolder()}`];
  const started = performance.now();
  const browser = startProcess(browserPath(), [...flags, ...QUIET, ...SANDBOX_FLAGS, 'about:blank']);
  await firstMatch(browser.stderr, /ws:\/\//);
  const ms = performance.now() - started;
  killGroup(browser);
  await once(browser, 'exit');
  return ms;
}

/** Returns the URL of `/responses`, on an agent whose model answers at once. */
async function startAgent() {
  const model = await serve((_, response) => {
    response.end(JSON.stringify({ choices: [{ message: { content: 'Done.' } }] }));
  });
  const env = { ...proxyEnvironment(newHome()), OPENAI_BASE_URL: model, PWPROXY_MODEL: 'scripted' };
  const address = ['--host', '127.0.0.1', '--port', '0', '--no-auth'];
  const args = ['agent', ...address, '--headless', '--executable-path', browserPath()];
  const options = { cwd: scratchFolder(), env: { ...env, OPENAI_API_KEY: '', BROWSER_CLI_MODE: '' } };
  return firstMatch(startProcess(proxyBinary(), args, options).stdout, /http:\S+/);
}

/**
 * From sending a task until its stream holds the URL. It returns once the task has ended.
 * @param {string} url
 */
async function timeAgent(url) {
  const started = performance.now();
  const body = JSON.stringify({ input: 'Do nothing.', stream: true });
  const response = await fetch(url, { method: 'POST', body });
  let [text, ms] = ['', NaN];
  for await (const chunk of response.body ?? []) {
    text += Buffer.from(chunk).toString();
    if (Number.isNaN(ms) && text.includes('ws://')) ms = performance.now() - started;
  }
  if (!text.includes('response.completed')) throw new Error(`The task failed:\n${text}`);
  return ms;
}

await benchmark('agent', OPTIONS, async (report, options) => {
  const url = await startAgent();
  // Both start from a warm disk cache, and the plugins are compiled.
  await timeAgent(url);
  const { browser, agent } = await interleave(options.count('rounds'), {
    browser: timeBrowser,
    agent: () => timeAgent(url),
  });
  const ratio = median(agent) / median(browser);
  report.atMost("The URL's arrival, against the browser's own start", ratio, 1.2, { digits: 2 });
  /** @param {number[]} times */
  const cells = (times) => [number(median(times)), number(quantile(times, 0.9))];
  report.table(
    ['Until the URL is known', 'Median ms', '90th percentile'],
    [
      ['The browser alone', ...cells(browser)],
      ['pwproxy agent', ...cells(agent)],
    ],
  );
});
