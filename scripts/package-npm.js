#!/usr/bin/env node
// Makes one npm package with `npm pack`, and prints the tarball's path.
//
//   scripts/package-npm.js OUTPUT                the launcher, `pwproxy`
//   scripts/package-npm.js OUTPUT TARGET FOLDER  a platform's, from FOLDER as scripts/package fills it
'use strict';

const { execSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const REPOSITORY = path.join(__dirname, '..');

/** Rust's targets, by Node's names for them. @type {Record<string, string>} */
const PLATFORMS = {
  'x86_64-unknown-linux-gnu': 'linux-x64',
  'aarch64-unknown-linux-gnu': 'linux-arm64',
  'x86_64-apple-darwin': 'darwin-x64',
  'aarch64-apple-darwin': 'darwin-arm64',
  'x86_64-pc-windows-msvc': 'win32-x64',
};

/** @typedef {{manifest: object, files: Record<string, string>}} Package Each file's source, by its name. */

const cargoToml = fs.readFileSync(path.join(REPOSITORY, 'host/Cargo.toml'), 'utf8');

/** @param {string} key */
const ofCrate = (key) => new RegExp(`^${key} = "(.*)"`, 'm').exec(cargoToml)?.[1];

const version = ofCrate('version');

/** @returns {Package} */
function launcher() {
  const platforms = Object.values(PLATFORMS).map((platform) => [`@pwproxy/${platform}`, version]);
  return {
    manifest: {
      name: 'pwproxy',
      description: ofCrate('description'),
      keywords: ['mcp', 'playwright', 'browser', 'agent'],
      bin: { pwproxy: 'pwproxy.js' },
      engines: { node: '>=20' },
      optionalDependencies: Object.fromEntries(platforms),
    },
    files: {
      'pwproxy.js': path.join(REPOSITORY, 'npm/pwproxy.js'),
      'README.md': path.join(REPOSITORY, 'npm/README.md'),
    },
  };
}

/**
 * @param {string} target
 * @param {string} folder
 * @returns {Package}
 */
function platformPackage(target, folder) {
  const platform = PLATFORMS[target];
  if (!platform) throw new Error(`npm packages are made for ${Object.keys(PLATFORMS).join(', ')}, not ${target}.`);
  const [system, cpu] = platform.split('-');
  const binary = system === 'win32' ? 'pwproxy.exe' : 'pwproxy';
  return {
    manifest: {
      name: `@pwproxy/${platform}`,
      description: `The pwproxy binary for ${platform}. Install pwproxy, which depends on it.`,
      os: [system],
      cpu: [cpu],
      libc: system === 'linux' ? ['glibc'] : undefined,
      // Yarn would otherwise keep it in a zip file, from which it cannot run.
      preferUnplugged: true,
    },
    files: {
      [`bin/${binary}`]: path.join(folder, binary),
      'THIRD-PARTY-NOTICES.txt': path.join(folder, 'THIRD-PARTY-NOTICES.txt'),
    },
  };
}

/**
 * @param {Package} contents
 * @param {string} output
 */
function pack({ manifest, files }, output) {
  // npm checks a package's provenance against this.
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: name } = process.env;
  const repository = name && { type: 'git', url: `git+${server}/${name}.git` };
  const whole = { ...manifest, version, license: ofCrate('license'), repository };

  const stage = fs.mkdtempSync(path.join(os.tmpdir(), 'pwproxy-npm-'));
  try {
    fs.writeFileSync(path.join(stage, 'package.json'), `${JSON.stringify(whole, null, 2)}\n`);
    for (const [file, source] of Object.entries({ ...files, LICENSE: path.join(REPOSITORY, 'LICENSE') })) {
      fs.cpSync(source, path.join(stage, file), { dereference: true });
      fs.chmodSync(path.join(stage, file), file.startsWith('bin/') ? 0o755 : 0o644);
    }
    // npm keeps a copy of what it packs in its cache.
    const env = { ...process.env, npm_config_cache: path.join(stage, 'node_modules') };
    const tarball = execSync('npm pack --loglevel error', { cwd: stage, env, encoding: 'utf8' }).trim();
    fs.cpSync(path.join(stage, tarball), path.join(output, tarball));
    return path.resolve(output, tarball);
  } finally {
    fs.rmSync(stage, { recursive: true });
  }
}

try {
  const words = process.argv.slice(2);
  const [output, target, folder] = words;
  if (![1, 3].includes(words.length) || output.startsWith('-')) {
    throw new Error('usage: scripts/package-npm.js OUTPUT [TARGET FOLDER]');
  }
  console.log(pack(target ? platformPackage(target, folder) : launcher(), output));
} catch (error) {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
