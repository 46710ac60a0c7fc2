// What is sampled during a soak, and the rule by which it has levelled off.

import fs from 'node:fs';
import path from 'node:path';

import { family } from '../faults/processes.js';
import { residentMb, unlessGone } from '../lib/memory.js';
import { median, sum } from '../lib/statistics.js';

/**
 * @typedef {object} Subject
 * @property {number} pid The proxy's.
 * @property {string} home
 * @property {string} temporary Its `TMPDIR`.
 * @property {number[]} descendants
 */

/**
 * @typedef {object} Gauge
 * @property {string} label
 * @property {(subject: Subject) => number} read
 * @property {number} [percent] By what share it may grow. A count has none.
 * @property {number} [more] By how much it may grow beyond that, in its own unit.
 */

const isDatabase = (/** @type {string} */ name) => /^proxy\.db(-wal|-shm)?$/.test(name);

/** @type {Gauge[]} */
export const GAUGES = [
  { label: 'Memory, MB', percent: 5, read: ({ pid }) => residentMb(pid) },
  { label: 'Descriptors', more: 2, read: ({ pid }) => entries(`/proc/${pid}/fd`).length },
  { label: 'Threads', more: 2, read: ({ pid }) => entries(`/proc/${pid}/task`).length },
  { label: 'Processes under it', more: 1, read: ({ descendants }) => descendants.length },
  {
    label: 'Their memory, MB',
    // Node collects its garbage when it sees fit.
    percent: 10,
    more: 20,
    read: ({ descendants }) => sum(descendants.map(shareMb)),
  },
  { label: 'Database and WAL, MB', percent: 20, read: ({ home }) => folderMb(home, isDatabase) },
  {
    label: 'Output files and logs, MB',
    percent: 20,
    more: 0.5,
    read: ({ home }) => folderMb(home, (name) => !isDatabase(name) && name !== 'cache'),
  },
  { label: 'Temporary folders', more: 1, read: ({ temporary }) => entries(temporary).length },
];

/**
 * @param {Omit<Subject, 'descendants'>} subject
 * @returns The reading of each gauge, and the processes that were running.
 */
export async function sample(subject) {
  const processes = await family(subject.pid);
  const descendants = processes.slice(1).map(({ pid }) => pid);
  return { processes, readings: GAUGES.map(({ read }) => read({ ...subject, descendants })) };
}

/**
 * The first third is left for caches to fill and limits to be reached.
 * @param {Gauge} gauge
 * @param {number[]} readings
 */
export function judge({ percent = 0, more = 0 }, readings) {
  const cut = (/** @type {number} */ third) => Math.round((third * readings.length) / 3);
  const thirds = [0, 1, 2].map((third) => median(readings.slice(cut(third), cut(third + 1))));
  return { thirds, isLevel: thirds[2] <= thirds[1] * (1 + percent / 100) + more };
}

/** @param {string} folder */
function entries(folder) {
  return unlessGone(() => fs.readdirSync(folder), []);
}

/**
 * A process's share of the pages that no file backs. Those of files would vary with other programs.
 * @param {number} pid
 */
function shareMb(pid) {
  const rollup = unlessGone(() => fs.readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'), '');
  return (Number(/^Pss_Anon:\s+(\d+)/m.exec(rollup)?.[1] ?? (rollup ? NaN : 0)) * 1024) / 1e6;
}

/**
 * @param {string} folder
 * @param {(name: string) => boolean} [counts] Chooses among its own entries.
 * @returns {number}
 */
function folderMb(folder, counts = () => true) {
  const megabytes = (/** @type {string} */ name) => {
    const found = fs.lstatSync(path.join(folder, name), { throwIfNoEntry: false });
    return found?.isDirectory() ? folderMb(path.join(folder, name)) : (found?.size ?? 0) / 1e6;
  };
  return sum(entries(folder).filter(counts).map(megabytes));
}
