// The processes that a proxy has started, found by their ancestry.

import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

/** @typedef {{pid: number, parent: number, started: string, command: string}} Process */

const GRACE_MS = 5000;

/** @returns {Promise<Process[]>} All but zombies, which have ended. */
async function running() {
  const columns = ['-A', '-ww', '-o', 'pid=,ppid=,stat=,lstart=,command='];
  const { stdout } = await promisify(execFile)('ps', columns, { maxBuffer: 1 << 26 });
  return stdout.split('\n').flatMap((line) => {
    const [pid, parent, state, ...rest] = line.trim().split(/\s+/);
    if (!state || state.startsWith('Z')) return [];
    const [started, command] = [rest.slice(0, 5).join(' '), rest.slice(5).join(' ')];
    return [{ pid: Number(pid), parent: Number(parent), started, command }];
  });
}

/**
 * A process and its descendants, parents first.
 * @param {number} root
 */
export async function family(root) {
  const all = await running();
  const found = all.filter(({ pid }) => pid === root);
  for (const { pid } of found) found.push(...all.filter(({ parent }) => parent === pid));
  return found;
}

/** @type {Record<string, (family: Process[]) => Process[]>} */
export const VICTIMS = {
  renderer: (all) => all.filter(({ command }) => command.includes('--type=renderer')),
  browser: (all) =>
    all.filter(({ command }) => command.includes('--remote-debugging-')).slice(0, 1),
  child: (all) => all.filter(({ pid }) => pid === VICTIMS.browser(all)[0]?.parent),
  proxy: (all) => all.slice(0, 1),
};

/**
 * The same, where the browser is not among the proxy's processes, and lives on.
 * @param {string} victim
 * @param {Process[]} proxys
 * @param {Process[]} browsers
 */
export function victimsBeside(victim, proxys, browsers) {
  if (victim === 'renderer') return VICTIMS.renderer(browsers);
  if (victim === 'proxy') return VICTIMS.proxy(proxys);
  return proxys.filter(({ command }) => /^\S*\bnode /.test(command)).slice(0, 1);
}

/**
 * Those that still run after a few seconds.
 * @param {Process[]} processes
 */
export async function survivors(processes) {
  const key = (/** @type {Process} */ { pid, started }) => `${pid} ${started}`;
  const wanted = new Set(processes.map(key));
  for (const deadline = Date.now() + GRACE_MS; ; await sleep(100)) {
    const left = (await running()).filter((process) => wanted.has(key(process)));
    if (left.length === 0 || Date.now() > deadline) return left;
  }
}

/**
 * Waits, for a few seconds at most, until their parent has taken note of their end.
 * @param {Process[]} processes
 */
export async function reaped(processes) {
  const deadline = Date.now() + GRACE_MS;
  while (processes.some(({ pid }) => signal(pid, 0)) && Date.now() < deadline) await sleep(5);
}

/**
 * @param {number} pid
 * @param {NodeJS.Signals | 0} name
 * @returns {boolean} Whether the process was there. A renderer may have ended by itself.
 */
export function signal(pid, name) {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}
