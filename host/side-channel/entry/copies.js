// The side channel's modules keep what they know of a browser in their own variables. Each visit gets
// its own copies of them, so nothing of one session can be seen from another.
'use strict';

const fs = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');
const { compileFunction } = require('node:vm');

/** @typedef {{run: Function, require: NodeJS.Require}} Compiled */

const SIDE_CHANNEL = path.dirname(__dirname) + path.sep;

/** The folders that serve the whole process, and are loaded once. */
const SHARED = ['adapter', 'entry', 'network', 'shared'].map((name) => SIDE_CHANNEL + name + path.sep);

/** @type {Map<string, Compiled>} Node's own loader would read and compile a file again for each copy. */
const compiled = new Map();

/** @param {string} file */
const isCopied = (file) => file.startsWith(SIDE_CHANNEL) && !SHARED.some((folder) => file.startsWith(folder));

/** @param {string} filename */
function compile(filename) {
  const made = compiled.get(filename) ?? {
    run: compileFunction(fs.readFileSync(filename, 'utf8'), ['require', 'module'], { filename }),
    require: createRequire(filename),
  };
  compiled.set(filename, made);
  return made;
}

/** @returns {typeof import('../index')} */
function copyOfSideChannel() {
  /** @type {Map<string, {exports: any}>} */
  const copies = new Map();
  /** @type {(from: NodeJS.Require, name: string) => any} */
  const load = (from, name) => {
    const file = from.resolve(name);
    if (!isCopied(file)) return from(name);
    if (!copies.has(file)) {
      const [{ run, require: own }, copy] = [compile(file), { exports: {} }];
      copies.set(file, copy);
      run((/** @type {string} */ wanted) => load(own, wanted), copy);
    }
    return copies.get(file)?.exports;
  };
  return load(require, '../index');
}

module.exports = { copyOfSideChannel };
