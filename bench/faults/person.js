// Somebody's own Chromium, which outlives the proxy. They sign in while the agent's side is dead.

import { once } from 'node:events';
import readline from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

import { killGroup, scratchFolder, startProcess } from '../lib/cleanup.js';
import { browserPath, SANDBOX_FLAGS } from '../lib/servers.js';

const PAGE_TIMEOUT_MS = 60_000;

export class Person {
  endpoint = '';
  rollbacks = 0;
  /** After how many recoveries a tab of theirs was gone or elsewhere, or the agent did not have just one. */
  tabsDisturbed = 0;

  #browser = startProcess(browserPath(), [
    ...['--headless=new', '--disable-background-networking', '--disable-component-update'],
    ...['--remote-debugging-port=0', `--user-data-dir=${scratchFolder()}`, ...SANDBOX_FLAGS],
    'about:blank',
  ]);
  /** @type {string[]} The agent's site, and the same server under a name that the agent never opens. */
  #sites = [];
  #signIns = 0;
  #tab = { id: '', url: '' };

  /** @param {string} origin */
  static async start(origin) {
    const person = new Person();
    person.#sites = [origin, origin.replace('127.0.0.1', 'localhost')];
    for await (const line of readline.createInterface({ input: person.#browser.stderr })) {
      const address = /ws:\/\/(127\.0\.0\.1:\d+)/.exec(line)?.[1];
      if (!address) continue;
      person.endpoint = `http://${address}`;
      break;
    }
    if (!person.endpoint) throw new Error("the person's browser did not start");
    person.#browser.stderr.resume();
    await person.signIn();
    const blank = await person.#tabs();
    person.#tab = await person.#open(`${person.#sites[1]}/person`);
    for (const { id } of blank) await person.#close(id);
    return person;
  }

  get pid() {
    return this.#browser.pid ?? NaN;
  }

  async signIn() {
    this.#signIns++;
    for (const site of this.#sites) await this.#visit(`${site}/person?${this.#signIns}`);
  }

  /**
   * Call this after each recovery.
   * @param {boolean} crashed Whether their tab crashed too, so that they have to open it again.
   */
  async check(crashed) {
    const tabs = await this.#tabs();
    const isThere = tabs.some(({ id, url }) => id === this.#tab.id && url === this.#tab.url);
    if (!isThere || tabs.length !== 2) {
      this.tabsDisturbed++;
      console.error(`The person's browser has these tabs: ${tabs.map(({ url }) => url).join(' ')}`);
    }
    const expected = `person ${this.#signIns} ${this.#signIns}`;
    for (const site of this.#sites) {
      this.rollbacks += Number((await this.#visit(`${site}/person`)) !== expected);
    }
    const agents = tabs.find(({ id }) => id !== this.#tab.id);
    if (crashed) {
      await this.#close(this.#tab.id);
      this.#tab = await this.#open(this.#tab.url);
    }
    // A tab in the background is not painted, and clicks in it would wait.
    if (agents) await this.#ask(`activate/${agents.id}`);
  }

  async stop() {
    const ended = once(this.#browser, 'exit');
    killGroup(this.#browser);
    await ended;
  }

  /** @param {string} path */
  async #ask(path) {
    return (await fetch(`${this.endpoint}/json/${path}`, { method: 'PUT' })).text();
  }

  /** @returns {Promise<{id: string, url: string, title: string}[]>} */
  async #tabs() {
    const targets = JSON.parse(await this.#ask('list'));
    return targets.filter((/** @type {{type: string}} */ { type }) => type === 'page');
  }

  /** @param {string} url */
  async #open(url) {
    const { id } = JSON.parse(await this.#ask(`new?${url}`));
    for (const deadline = Date.now() + PAGE_TIMEOUT_MS; Date.now() < deadline; await sleep(20)) {
      const tab = (await this.#tabs()).find((open) => open.id === id);
      if (tab?.title.startsWith('person')) return tab;
    }
    throw new Error(`the person could not open ${url}`);
  }

  /** @param {string} id */
  async #close(id) {
    await this.#ask(`close/${id}`);
    while ((await this.#tabs()).some((tab) => tab.id === id)) await sleep(20);
  }

  /**
   * @param {string} url
   * @returns {Promise<string>} Its title.
   */
  async #visit(url) {
    const { id, title } = await this.#open(url);
    await this.#close(id);
    return title;
  }
}
