#!/usr/bin/env node
// Prints the licences of the crates in a release: the host's for one target, and those of the
// components that it embeds. The inspector's npm package is listed with them.
//
//   node scripts/third-party-notices.js TARGET

const { execFileSync } = require('node:child_process');
const { readdirSync, readFileSync } = require('node:fs');
const { dirname, join } = require('node:path');

const LICENCE_FILE = /^(licen[cs]e|unlicense|copying|copyright|notice)(?!.*\.rs$)/i;
const RULE = '='.repeat(100);

/**
 * @typedef {object} Crate
 * @property {string} name
 * @property {string} version
 * @property {string | null} source
 * @property {string | null} license
 * @property {string | null} repository
 * @property {string[]} authors
 * @property {string} manifest_path
 */

/** @param {Crate} crate */
const label = ({ name, version }) => `${name} v${version}`;

/**
 * @param {string} workspace
 * @param {string} target
 * @returns {Crate[]}
 */
function linkedCrates(workspace, target) {
  const cwd = join(__dirname, '..', workspace);
  /** @param {string[]} args */
  const cargo = (...args) =>
    execFileSync('cargo', [...args, '--locked'], { cwd, encoding: 'utf8', maxBuffer: Infinity });
  const tree = cargo(
    'tree',
    '--workspace',
    '--target',
    target,
    '--edges',
    'normal,no-proc-macro',
    '--prefix',
    'none',
  );
  const linked = new Set(tree.match(/^\S+ v\S+/gm));
  /** @type {Crate[]} */
  const all = JSON.parse(cargo('metadata', '--format-version', '1', '--filter-platform', target)).packages;
  return all.filter((crate) => crate.source && linked.has(label(crate)));
}

/**
 * Subfolders count, since a crate may bundle a C library under another licence.
 * @param {string} folder
 * @returns {string[]}
 */
function licenceTexts(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return licenceTexts(path);
    return LICENCE_FILE.test(entry.name) ? [readFileSync(path, 'utf8').replaceAll('\r\n', '\n').trimEnd()] : [];
  });
}

/**
 * A release is made without `npm ci`, so this reads what scripts/build-inspector.js has kept.
 * @returns {Crate}
 */
function preact() {
  const root = join(__dirname, '..');
  const { version, license } = JSON.parse(readFileSync(join(root, 'package-lock.json'), 'utf8')).packages[
    'node_modules/preact'
  ];
  const [repository, manifest_path] = [
    'https://github.com/preactjs/preact',
    join(root, 'host/inspector/LICENSE-preact'),
  ];
  return { name: 'preact', version, license, source: 'npm', repository, authors: [], manifest_path };
}

/** @param {string} target */
function notices(target) {
  const found = [...linkedCrates('.', target), ...linkedCrates('plugins', 'wasm32-unknown-unknown'), preact()];
  const crates = [...new Map(found.map((crate) => [label(crate), crate])).values()];
  crates.sort((a, b) => a.name.localeCompare(b.name, 'en'));

  /** @type {Map<string, string[]>} */
  const cratesByText = new Map();
  const index = crates.map((crate) => {
    const texts = new Set(licenceTexts(dirname(crate.manifest_path)));
    for (const text of texts) cratesByText.set(text, [...(cratesByText.get(text) ?? []), label(crate)]);
    const authors = crate.authors.join(', ') || 'its authors';
    const note = texts.size ? '' : `\n    By ${authors}. It ships no licence file; the standard text applies.`;
    return `${label(crate)}: ${crate.license}\n    ${crate.repository ?? 'It names no repository.'}${note}`;
  });
  return [
    "pwproxy holds Rust's standard library (MIT OR Apache-2.0) and these crates and packages, unchanged.",
    'Each is listed with its licence and its source. Their licence files follow.',
    'Where the GPL is one of a choice of licences, pwproxy takes the other.\n',
    ...index,
    ...[...cratesByText].map(([text, names]) => `\n${RULE}\n${names.join('\n')}\n${RULE}\n\n${text}`),
  ].join('\n');
}

if (process.argv[2]) {
  console.log(notices(process.argv[2]));
} else {
  console.error('error: usage: node scripts/third-party-notices.js TARGET');
  process.exitCode = 2;
}
