// Drivers for agent-browser's command line. In place of a tool list, a model is sent its guide.

import { execFile, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

import { atExit, scratchFolder } from '../lib/cleanup.js';
import { nodeModules, run } from '../lib/install.js';
import { browserPath, neutralEnvironment, SANDBOX_FLAGS } from '../lib/servers.js';

/** @typedef {import('./agent.js').Driver} Driver */
/** @typedef {import('./agent.js').Call} Call */

const BROWSER_FLAGS = [...SANDBOX_FLAGS, '--disable-background-networking'];

/** The package's launcher wants a newer Node than ours, so its native program is run directly. */
function program() {
  const name = `agent-browser-${process.platform}-${process.arch}`;
  const file = path.join(nodeModules('peers'), 'agent-browser', 'bin', name);
  fs.chmodSync(file, 0o755);
  return file;
}

/**
 * @param {string[]} words
 * @param {string[]} [grep] Arguments of a `grep` that its output is piped through.
 * @returns {Call}
 */
const command = (words, grep) => ({ name: 'agent-browser', args: { words, grep } });

/**
 * @param {import('./agent.js').Step} step
 * @returns {Call[]}
 */
function callsFor(step) {
  switch (step.action) {
    case 'navigate':
      return [command(['open', step.url])];
    case 'click':
      return [command(['click', `@${step.ref}`])];
    case 'type': {
      const submit = step.submit ? [command(['press', 'Enter'])] : [];
      return [command(['fill', `@${step.ref}`, step.text]), ...submit];
    }
    case 'press':
      return [command(['press', step.key])];
    case 'wait':
      return [command(['wait', '--text', step.text])];
    case 'fill':
      return step.fields.map(({ ref, text }) => command(['fill', `@${ref}`, text]));
  }
}

/**
 * @param {(search: import('./agent.js').Search) => string[] | undefined} grepFor
 * @returns {Promise<Driver>}
 */
async function driver(grepFor) {
  const [binary, home] = [program(), scratchFolder()];
  const options = {
    cwd: home,
    env: {
      ...neutralEnvironment(),
      HOME: home,
      AGENT_BROWSER_SOCKET_DIR: home,
      AGENT_BROWSER_EXECUTABLE_PATH: browserPath(),
      AGENT_BROWSER_ARGS: BROWSER_FLAGS.join(','),
    },
  };
  // Its daemon outlives the command that starts it.
  const stopDaemon = () => void spawnSync(binary, ['close'], options);
  const withdraw = atExit(stopDaemon);

  /** @type {Driver['send']} */
  const send = ({ args: { words, grep } }) =>
    new Promise((resolve) => {
      const started = performance.now();
      execFile(binary, words, { ...options, maxBuffer: 1 << 28 }, (error, stdout, stderr) => {
        const input = stdout + stderr;
        const text =
          grep && !error ? spawnSync('grep', grep, { input, encoding: 'utf8' }).stdout : input;
        resolve({ text, isError: error !== null, ms: performance.now() - started });
      });
    });

  return {
    toolList: run(binary, ['skills', 'get', 'core'], options),
    instructions: '',
    bullets: true,
    earlyLooksAreFree: true,
    callsFor: (steps) => steps.flatMap(callsFor),
    looksFor: (search) =>
      search.inConsole
        ? [
            () => command(['network', 'requests'], grepFor(search)),
            // Without --json it prints a cross, and no message.
            () => command(['errors', '--json']),
          ]
        : [() => command(['snapshot'], grepFor(search))],
    send,
    evaluate: async (expression) => (await send(command(['eval', expression]))).text,
    async beforeTask() {
      await send(command(['network', 'requests', '--clear']));
      await send(command(['errors', '--clear']));
    },
    async close() {
      withdraw();
      stopDaemon();
    },
  };
}

export const agentBrowserWhole = () => driver(() => undefined);

/**
 * Its quickest way: a step is one `batch`, which starts the program once. The last of several steps
 * takes a snapshot too, since the agent reads next.
 * @returns {Promise<Driver>}
 */
export async function agentBrowserBatching() {
  /** @param {Call} call */
  const line = ({ args }) => args.words.map((/** @type {string} */ word) => `"${word}"`).join(' ');
  return {
    ...(await agentBrowserWhole()),
    actionsLook: true,
    callsFor: (steps) =>
      steps.map((step, at) => {
        const look = at === steps.length - 1 ? ['snapshot'] : [];
        return command(['batch', '--bail', ...callsFor(step).map(line), ...look]);
      }),
  };
}

export const agentBrowserGrep = () =>
  driver(({ pattern, linesBefore }) => [
    ...(linesBefore ? ['-B', String(linesBefore)] : []),
    '-E',
    pattern.source,
  ]);
