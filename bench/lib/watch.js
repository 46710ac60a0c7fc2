// Starts `pwproxy watch`, or another server that prints links.

import { once } from 'node:events';

import { scratchFolder, startProcess } from './cleanup.js';
import { proxyBinary, proxyEnvironment } from './servers.js';

/**
 * @param {string} home
 * @param {string[]} [args]
 * @param {RegExp} [lastLine] What it prints last as it starts.
 */
export async function startWatch(home, args = ['watch'], lastLine = /Ctrl-C/) {
  const options = { cwd: scratchFolder(), env: proxyEnvironment(home) };
  const child = startProcess(proxyBinary(), [...args, '--port', '0'], options);
  let printed = '';
  await new Promise((resolve, reject) => {
    for (const output of [child.stdout, child.stderr])
      output.on('data', (chunk) => lastLine.test((printed += chunk)) && resolve(undefined));
    child.once('exit', () => reject(new Error(`pwproxy ${args[0]} ended:\n${printed}`)));
  });
  const link = new URL(/Inspector: +(\S+)/.exec(printed)?.[1] ?? '');
  return {
    pid: child.pid,
    link,
    printed,
    viewingKey: link.searchParams.get('key') ?? '',
    controlKey: link.hash.replace('#control=', ''),
    async close() {
      if (child.kill('SIGTERM')) await once(child, 'exit');
    },
  };
}
