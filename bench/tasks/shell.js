// A driver for `pwproxy browser`. In place of a tool list, a model is sent the skill.

import { execFile, spawnSync } from 'node:child_process';

import { atExit, scratchFolder } from '../lib/cleanup.js';
import { run } from '../lib/install.js';
import { browserFlags, newHome, proxyBinary, proxyEnvironment } from '../lib/servers.js';
import { PASSAGE_LINES, WAIT_SECONDS } from './playwright.js';

/** @typedef {import('./agent.js').Driver} Driver */
/** @typedef {import('./agent.js').Call} Call */

/**
 * @param {string[]} words
 * @returns {Call}
 */
const command = (...words) => ({ name: 'pwproxy browser', args: { words } });

/**
 * @param {import('./agent.js').Step} step
 * @returns {Call[]}
 */
function callsFor(step) {
  switch (step.action) {
    case 'navigate':
      return [command('open', step.url)];
    case 'click':
      return [command('click', step.ref)];
    case 'type':
      return [command('type', step.ref, step.text, ...(step.submit ? ['--submit'] : []))];
    case 'press':
      return [command('press', step.key)];
    case 'wait':
      return [command('wait', step.text, '--timeout', String(WAIT_SECONDS))];
    case 'fill':
      return step.fields.map(({ ref, text }) => command('type', ref, text));
  }
}

/** @returns {Promise<Driver>} */
export async function proxyShell() {
  const binary = proxyBinary();
  const options = { cwd: scratchFolder(), env: proxyEnvironment(newHome()) };
  // The background proxy outlives the command that starts it.
  const stopProxy = () => void spawnSync(binary, ['browser', 'close', '--all'], options);
  const withdraw = atExit(stopProxy);

  /** @type {Driver['send']} */
  const send = ({ args: { words } }) =>
    new Promise((resolve) => {
      const started = performance.now();
      execFile(binary, ['browser', ...words, ...browserFlags()], options, (error, stdout, stderr) =>
        resolve({
          text: stdout + stderr,
          isError: error !== null,
          ms: performance.now() - started,
        }),
      );
    });

  return {
    toolList: run(binary, ['skill'], options),
    instructions: '',
    callsFor: (steps) => steps.flatMap(callsFor),
    looksFor({ pattern, inConsole }) {
      if (inConsole) return [() => command('console', '--level', 'error')];
      const context = ['--before', '--after'].flatMap((flag) => [flag, String(PASSAGE_LINES)]);
      return [
        () => command('find', String(pattern)),
        () => command('read', '--search', String(pattern), ...context),
      ];
    },
    send,
    evaluate: async (expression) => (await send(command('eval', `() => ${expression}`))).text,
    async close() {
      withdraw();
      stopProxy();
    },
  };
}
