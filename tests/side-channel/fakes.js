// As much of a browser as the entry's rules need. The integration tests run the same code on Chromium.
'use strict';

const { EventEmitter } = require('node:events');
const { setImmediate: turn } = require('node:timers/promises');

class FakePage extends EventEmitter {
  #closed = false;

  constructor(context, opener = null) {
    super();
    Object.assign(this, { home: context, parent: opener, keyboard: {}, mouse: {} });
  }

  mainFrame() {}
  context() {
    return this.home;
  }
  async opener() {
    return this.parent;
  }
  isClosed() {
    return this.#closed;
  }
  async close() {
    this.#closed = true;
    this.emit('close', this);
  }
}

class FakeContext extends EventEmitter {
  all = [];
  scripts = [];
  routes = [];
  isClosed = false;

  constructor(options) {
    super();
    this.options = options;
  }

  pages() {
    return this.all.filter((page) => !page.isClosed());
  }

  /** A tab that no session asked for: a popup, or the person's own. */
  appear(opener) {
    const page = new FakePage(this, opener);
    this.all.push(page);
    this.emit('page', page);
    return page;
  }

  /** As in Playwright, the event comes well before the answer. */
  async newPage() {
    await null;
    const page = this.appear();
    await turn();
    return page;
  }

  async addInitScript(script) {
    this.scripts.push(script);
    return { dispose: async () => void this.scripts.splice(this.scripts.indexOf(script), 1) };
  }
  async route(_, handler) {
    this.routes.push(handler);
  }
  async unroute(_, handler) {
    this.routes = this.routes.filter((each) => each !== handler);
  }
  async setOffline(offline) {
    this.offline = offline;
  }
  async close() {
    await Promise.all(this.pages().map((page) => page.close()));
    this.isClosed = true;
    this.emit('close', this);
  }
}

class FakeBrowser extends EventEmitter {
  profile = new FakeContext();
  made = [];
  isClosed = false;

  contexts() {
    return [this.profile, ...this.made];
  }
  async newContext(options) {
    this.made.push(new FakeContext(options));
    return this.made.at(-1);
  }
  async close() {
    this.isClosed = true;
    for (const context of this.contexts()) context.emit('close', context);
    this.emit('disconnected');
  }
}

/** Lets all that is under way get as far as it can. */
async function settled() {
  for (let turns = 0; turns < 4; turns++) await turn();
}

module.exports = { FakeBrowser, settled };
