// Everything a benchmark starts or creates is undone here, however the benchmark ends.

import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

/** @type {Set<() => void>} */
const pending = new Set();

/** A test calls this itself, since it exits only once its servers have stopped. */
export function undoAll() {
  for (const undo of [...pending].reverse()) undo();
  pending.clear();
}

process.on('exit', undoAll);
for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
  process.on(signal, () => process.exit(128 + os.constants.signals[signal]));
}

/**
 * Runs `undo` when the process exits, latest first.
 * @param {() => void} undo
 * @returns {() => void} Withdraws it.
 */
export function atExit(undo) {
  pending.add(undo);
  return () => void pending.delete(undo);
}

/** A new empty folder that is removed at exit. */
export function scratchFolder() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'pwbench-'));
  atExit(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/**
 * Starts a program in a process group of its own, which is killed at exit if it still runs.
 * @param {string} command
 * @param {string[]} args
 * @param {{cwd?: string, env?: NodeJS.ProcessEnv}} [options]
 */
export function startProcess(command, args, options = {}) {
  const child = spawn(command, args, { ...options, detached: true });
  const withdraw = atExit(() => killGroup(child));
  child.on('exit', withdraw);
  return child;
}

/** @param {import('node:child_process').ChildProcess} child One from `startProcess`. */
export function killGroup(child) {
  if (child.pid === undefined) return;
  try {
    process.kill(-child.pid, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}
