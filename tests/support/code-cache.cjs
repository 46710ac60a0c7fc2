// Saves each of the tests' hundreds of upstreams from parsing Playwright's 7 MB of bundles.
// Node 20 has no compile cache of its own. scripts/test runs this to fill CODE_CACHE, and then preloads it.
'use strict';

const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const vm = require('node:vm');

const ROOT = path.join(__dirname, '../..');
const BUNDLE = /playwright-core\/lib\/(core|utils)Bundle\.js$/;
const filling = require.main === module;

/** By the whole path, since a copy that a test has changed must not get the original's code. */
function cacheOf(bundle) {
  const name = require('node:crypto').createHash('sha256').update(bundle).digest('hex');
  return path.join(process.env.CODE_CACHE, name);
}

const compile = Module.prototype._compile;
Module.prototype._compile = function (source, file, ...rest) {
  const cache = BUNDLE.test(file) && process.env.CODE_CACHE && cacheOf(file);
  if (!cache || !(filling || fs.existsSync(cache))) return compile.call(this, source, file, ...rest);

  const cachedData = filling ? undefined : fs.readFileSync(cache);
  const script = new vm.Script(Module.wrap(source), { filename: file, cachedData });
  // By then it also holds the functions that loading has called.
  if (filling) process.once('exit', () => fs.writeFileSync(cache, script.createCachedData()));
  const scope = [this.exports, Module.createRequire(file), this, file, path.dirname(file)];
  return script.runInThisContext().apply(this.exports, scope);
};

if (filling) {
  fs.rmSync(process.env.CODE_CACHE, { recursive: true, force: true });
  fs.mkdirSync(process.env.CODE_CACHE, { recursive: true });
  for (const upstream of ['@playwright/mcp', 'playwright-mcp-older']) {
    const theirs = Module.createRequire(path.join(ROOT, 'node_modules', upstream, 'cli.js'));
    theirs('playwright-core/lib/coreBundle');
  }
}
