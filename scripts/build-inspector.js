#!/usr/bin/env node
// Bundles host/inspector/src, with Preact, into host/inspector/script.js. That is committed, so that
// `cargo install` needs no Node.
//
//   node scripts/build-inspector.js [--check | --watch]

const { readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');

const esbuild = require('esbuild');

const root = join(__dirname, '..');
const outfile = join(root, 'host/inspector/script.js');
const [licence, keptLicence] = ['node_modules/preact/LICENSE', 'host/inspector/LICENSE-preact'].map((path) =>
  join(root, path),
);

/** @param {string} path */
const read = (path) => readFileSync(path, 'utf8').replaceAll('\r\n', '\n');

/** @type {import('esbuild').BuildOptions} */
const options = {
  absWorkingDir: root,
  entryPoints: ['host/inspector/src/main.jsx'],
  outfile,
  bundle: true,
  format: 'esm',
  target: 'es2023',
  jsx: 'automatic',
  jsxImportSource: 'preact',
  banner: { js: '// Made from src/ by scripts/build-inspector.js. It holds Preact: see LICENSE-preact.' },
  minify: true,
  lineLimit: 200,
};

const [flag] = process.argv.slice(2);
if (flag === '--watch') {
  void esbuild.context({ ...options, logLevel: 'info' }).then((context) => context.watch());
} else if (flag === '--check') {
  const [made] = esbuild.buildSync({ ...options, write: false }).outputFiles ?? [];
  if (made.text !== read(outfile) || read(licence) !== read(keptLicence)) {
    console.error('error: host/inspector/script.js is stale. Run `node scripts/build-inspector.js`.');
    process.exitCode = 1;
  }
} else if (flag) {
  console.error('error: usage: node scripts/build-inspector.js [--check | --watch]');
  process.exitCode = 2;
} else {
  esbuild.buildSync(options);
  writeFileSync(keptLicence, read(licence));
}
