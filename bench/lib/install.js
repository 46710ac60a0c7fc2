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
 * @param {'.' | 'apps' | 'apps/grids' | 'apps/node-red' | 'peers' | 'records'} project
 * @returns {string} The `node_modules` folder.
 */
export function nodeModules(project) {
  const inputs = ['package.json', 'package-lock.json'].map((file) =>
    path.join(BENCH, project, file),
  );
  const name = project === '.' ? 'npm' : `npm-${path.basename(project)}`;
  const folder = cached(name, inputs, (draft) => {
    for (const input of inputs) fs.copyFileSync(input, path.join(draft, path.basename(input)));
    run('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: draft });
  });
  return path.join(folder, 'node_modules');
}

const PIP_INSTALL = ['-m', 'pip', 'install', '--quiet', '--no-compile'];

/**
 * A Python interpreter that has the packages of one of this folder's `requirements.txt` files.
 * @param {'apps' | 'apps/jupyterlab'} [project]
 */
export function python(project = 'apps') {
  const requirements = path.join(BENCH, project, 'requirements.txt');
  const name = project === 'apps' ? 'python' : `python-${path.basename(project)}`;
  const folder = cached(name, [requirements], (draft) => {
    run('python3', ['-m', 'venv', draft]);
    run(path.join(draft, 'bin', 'python'), [...PIP_INSTALL, '-r', requirements]);
  });
  return path.join(folder, 'bin', 'python');
}

/**
 * The files of Python packages that are never run, and so need none of their dependencies.
 * @param {'apps/miniwob'} project
 */
export function pythonFiles(project) {
  const requirements = path.join(BENCH, project, 'requirements.txt');
  return cached(`python-${path.basename(project)}`, [requirements], (draft) => {
    // The system's Python may lack pip.
    const venv = path.join(draft, 'venv');
    run('python3', ['-m', 'venv', venv]);
    const args = [...PIP_INSTALL, '--no-deps', '--target', draft, '-r', requirements];
    run(path.join(venv, 'bin', 'python'), args);
    fs.rmSync(venv, { recursive: true });
  });
}
