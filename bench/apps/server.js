// Starts an application that is a server of its own.

import { startProcess } from '../lib/cleanup.js';

/**
 * Runs a server, and waits for it to print its origin.
 * @param {string} command
 * @param {string[]} args
 * @param {{cwd: string, env?: NodeJS.ProcessEnv}} options
 * @returns {Promise<{origin: string, output: () => string}>}
 */
export function startServer(command, args, options) {
  const child = startProcess(command, args, options);
  let output = '';
  return new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        output += chunk;
        const origin = /(http:\/\/127\.0\.0\.1:[1-9]\d*)[\s/]/.exec(output)?.[1];
        if (origin) resolve({ origin, output: () => output });
      });
    }
    child.on('error', reject);
    child.on('exit', () => reject(new Error(`${command} ${args.join(' ')} ended:\n${output}`)));
  });
}
