// Installs what the benchmarks need, once, into a per-user cache folder.

import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const BENCH = fileURLToPath(new URL('..', import.meta.url));
export const REPOSITORY = path.resolve(BENCH, '..');

export const CACHE =
  process.env.PWPROXY_BENCH_CACHE ??
  path.join(process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), '.cache'), 'pwproxy-bench');

/**
 * Runs a program to its end.
 * @param {string} command
 * @param {string[]} args
 * @param {{cwd?: string, env?: NodeJS.ProcessEnv}} [options]
 * @returns {string} What it printed.
 */
export function run(command, args, options = {}) {
  const result = spawnSync(command, args, { ...options, encoding: 'utf8', maxBuffer: 1 << 28 });
  if (result.error) throw new Error(`cannot run ${command}: ${result.error.message}`);
  if (result.status !== 0) {
    throw new Error(`${command} ${args.join(' ')} failed:\n${result.stderr || result.stdout}`);
  }
  return result.stdout;
}

/**
 * A cache folder named after the content of `inputs`. It is filled aside and then renamed, so an
 * interrupted or concurrent install never leaves half of one.
 * @param {string} name
 * @param {string[]} inputs Files.
 * @param {(folder: string) => void} fill
 */
export function cached(name, inputs, fill) {
  const hash = createHash('sha256');
  for (const input of inputs) hash.update(fs.readFileSync(input));
  const folder = path.join(CACHE, `${name}-${hash.digest('hex').slice(0, 12)}`);
  if (fs.existsSync(folder)) return folder;

  console.error(`Setting up ${folder}`);
  fs.mkdirSync(CACHE, { recursive: true });
  const draft = fs.mkdtempSync(`${folder}.draft-`);
  try {
    fill(draft);
    if (!fs.existsSync(folder)) fs.renameSync(draft, folder);
  } finally {
    fs.rmSync(draft, { recursive: true, force: true });
  }
  return folder;
}

/**
 * The packages locked in one of this folder's `package-lock.json` files.
 * @param {'.' | 'apps' | 'peers'} project
 * @returns {string} The `node_modules` folder.
 */
export function nodeModules(project) {
  const inputs = ['package.json', 'package-lock.json'].map((file) =>
    path.join(BENCH, project, file),
  );
  const folder = cached(project === '.' ? 'npm' : `npm-${project}`, inputs, (draft) => {
    for (const input of inputs) fs.copyFileSync(input, path.join(draft, path.basename(input)));
    run('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: draft });
  });
  return path.join(folder, 'node_modules');
}

/** A Python interpreter that has the packages of `apps/requirements.txt`. */
export function python() {
  const requirements = path.join(BENCH, 'apps', 'requirements.txt');
  const folder = cached('python', [requirements], (draft) => {
    run('python3', ['-m', 'venv', draft]);
    const install = ['-m', 'pip', 'install', '--quiet', '--no-compile', '-r', requirements];
    run(path.join(draft, 'bin', 'python'), install);
  });
  return path.join(folder, 'bin', 'python');
}
