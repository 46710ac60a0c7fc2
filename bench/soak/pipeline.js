// The default chain as a file, and three ways to change it under a running proxy.

import fs from 'node:fs';
import path from 'node:path';

import { REPOSITORY } from '../lib/install.js';
import { proxyCommand } from '../lib/servers.js';

const BUILT = path.join(REPOSITORY, 'host', 'builtin', 'base-url.wasm');
const MANIFEST = path.join(REPOSITORY, 'plugins', 'base-url', 'plugin.toml');

/** `base-url` runs from a file of its own, so that it can be replaced. */
export class Pipeline {
  #home;
  #origin;
  #names;
  #edition = 0;
  #builds = 0;

  /**
   * @param {string} home
   * @param {string} origin
   */
  constructor(home, origin) {
    this.#home = home;
    this.#origin = origin;
    proxyCommand(home, ['pipeline', 'init', '--user']);
    const text = fs.readFileSync(path.join(home, 'pipeline.toml'), 'utf8');
    this.#names = [...text.matchAll(/^name = "(.+)"/gm)].map(([, name]) => name);
    this.replaceComponent();
    proxyCommand(home, ['plugins', 'remove', 'base-url']);
    proxyCommand(home, ['plugins', 'add', 'base-url.wasm', '--dev', '--yes']);
    this.#save();
  }

  get base() {
    return `${this.#origin}/edition-${this.#edition}/`;
  }

  /** Swaps two neighbours whose order does not matter. */
  reorder() {
    const at = Math.min(this.#names.indexOf('console'), this.#names.indexOf('base-url'));
    this.#names.splice(at, 2, this.#names[at + 1], this.#names[at]);
    this.#save();
  }

  changeConfig() {
    this.#edition++;
    this.#save();
  }

  /** A new version gives it a digest that no cache knows. */
  replaceComponent() {
    const version = `version = "1.0.${++this.#builds}"`;
    const manifest = fs.readFileSync(MANIFEST, 'utf8').replace(/^version = .*/m, version);
    fs.writeFileSync(path.join(this.#home, 'plugin.toml'), manifest);
    proxyCommand(this.#home, [
      'plugins',
      'pack',
      BUILT,
      '--manifest',
      'plugin.toml',
      '-o',
      'base-url.wasm',
    ]);
  }

  #save() {
    const ownFile = `source = "base-url.wasm"
allow = ["call:browser_navigate", "call:browser_tabs"]
config = { url = "${this.base}" }
`;
    const entries = this.#names.map(
      (name) => `[[interceptor]]\nname = "${name}"\n${name === 'base-url' ? ownFile : ''}`,
    );
    const file = path.join(this.#home, 'pipeline.toml');
    fs.writeFileSync(`${file}.new`, entries.join('\n'));
    fs.renameSync(`${file}.new`, file);
  }
}
