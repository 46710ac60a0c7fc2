// The memory of processes, in MB (10^6 bytes).

import fs from 'node:fs';

import { run } from './install.js';
import { sum } from './statistics.js';

/**
 * That of one process, without its children.
 * @param {number} pid
 */
export function residentMb(pid) {
  const kib = statusKib(pid, 'VmRSS') ?? Number(run('ps', ['-o', 'rss=', '-p', String(pid)]));
  return (kib * 1024) / 1e6;
}

/**
 * The most that it has ever held. Only Linux records this; elsewhere it is what it holds now.
 * @param {number} pid
 */
export function peakResidentMb(pid) {
  const kib = statusKib(pid, 'VmHWM');
  return kib === undefined ? residentMb(pid) : (kib * 1024) / 1e6;
}

/**
 * Processes and files come and go while they are read.
 * @template T
 * @param {() => T} read
 * @param {T} ifGone
 */
export function unlessGone(read, ifGone) {
  try {
    return read();
  } catch (error) {
    const { code = '' } = /** @type {NodeJS.ErrnoException} */ (error);
    if (['ENOENT', 'ESRCH'].includes(code)) return ifGone;
    throw error;
  }
}

/**
 * The memory of a process's descendants. Pages that they share are counted once, where Linux says how.
 * @param {number} pid
 * @returns {number}
 */
export function descendantsMb(pid) {
  const processes = run('ps', ['-A', '-o', 'pid=,ppid=']).trim().split('\n');
  const pairs = processes.map((line) => line.trim().split(/\s+/).map(Number));
  /** @type {(parent: number) => number[]} */
  const below = (parent) => pairs.filter(([, of]) => of === parent).flatMap(([child]) => [child, ...below(child)]);
  /** @param {number} child */
  const share = (child) => {
    if (process.platform !== 'linux') return residentMb(child);
    const rollup = unlessGone(() => fs.readFileSync(`/proc/${child}/smaps_rollup`, 'utf8'), '');
    return (Number(/^Pss:\s+(\d+)/m.exec(rollup)?.[1] ?? 0) * 1024) / 1e6;
  };
  return sum(below(pid).map(share));
}

/**
 * @param {number} pid
 * @param {string} field
 */
function statusKib(pid, field) {
  if (process.platform !== 'linux') return undefined;
  const status = fs.readFileSync(`/proc/${pid}/status`, 'utf8');
  return Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(status)?.[1]);
}
