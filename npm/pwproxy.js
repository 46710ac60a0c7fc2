#!/usr/bin/env node
// Runs the binary of the platform's package, and stands in for it: same streams, signals and status.
'use strict';

const { spawn } = require('node:child_process');
const { constants } = require('node:os');
const path = require('node:path');

const platform = `${process.platform}-${process.arch}`;
const platformPackage = `@pwproxy/${platform}`;
const isWindows = process.platform === 'win32';
const BUILD_IT = 'Build it with Rust instead: `cargo install --locked --path host`, in a clone.';

/**
 * @param {string} reason
 * @returns {never}
 */
function fail(reason) {
  console.error(`error: ${reason}`);
  process.exit(1);
}

function findBinary() {
  try {
    return require.resolve(`${platformPackage}/bin/pwproxy${isWindows ? '.exe' : ''}`);
  } catch {
    return fail(whyMissing());
  }
}

function whyMissing() {
  const offered = require(path.join(__dirname, 'package.json')).optionalDependencies;
  if (!offered[platformPackage]) return `pwproxy has no binary for ${platform}. ${BUILD_IT}`;
  const { header } = /** @type {{header: {glibcVersionRuntime?: string}}} */ (process.report.getReport());
  if (process.platform === 'linux' && !header.glibcVersionRuntime) {
    return `pwproxy's binary for Linux needs glibc, which this system lacks. ${BUILD_IT}`;
  }
  return (
    `${platformPackage}, the package with pwproxy's binary, is not installed. npm leaves it out under ` +
    '--omit=optional, when its download fails, or with a lock file from another system. ' +
    `Run \`npm install ${platformPackage}@${offered[platformPackage]}\`, with --global if pwproxy is global. ` +
    `Under npx, delete the folder in _npx that holds ${__dirname}, and run this again.`
  );
}

/** @type {NodeJS.Signals[]} */
const SIGNALS = isWindows ? ['SIGINT', 'SIGBREAK', 'SIGHUP'] : ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'];

const binary = findBinary();
// A Windows console signals the binary itself, and `kill` there would give it no time to clean up.
for (const signal of SIGNALS) process.on(signal, () => isWindows || child.kill(signal));
const child = spawn(binary, process.argv.slice(2), { stdio: 'inherit' });

child.on('error', (error) => fail(`cannot run pwproxy's binary (${error.message}). Install pwproxy again.`));
child.on('exit', (status, signal) => {
  if (!signal) process.exit(status);
  // The status is for a signal that Node ignores, such as SIGPIPE.
  process.exitCode = 128 + constants.signals[signal];
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
