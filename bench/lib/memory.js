// The resident memory of one process, without its children, in MB (10^6 bytes).

import fs from 'node:fs';

import { run } from './install.js';

/** @param {number} pid */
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
 * @param {number} pid
 * @param {string} field
 */
function statusKib(pid, field) {
  if (process.platform !== 'linux') return undefined;
  const status = fs.readFileSync(`/proc/${pid}/status`, 'utf8');
  return Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(status)?.[1]);
}
