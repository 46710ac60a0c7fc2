// What is known of each tab without asking it.
'use strict';

const { randomBytes } = require('node:crypto');
const { EventEmitter } = require('node:events');

const adapter = require('./adapter');
const stuck = require('./health/stuck');
const { Traffic, frameOf } = require('./traffic');

/** @typedef {import('playwright-core').Page} Page */

/** Sets this process's document names apart from those of any before it. */
const PROCESS_NAME = randomBytes(6).toString('hex');
let documentCount = 0;

/** Emits `document` when its top document is replaced. */
class Tab extends EventEmitter {
  document = `${PROCESS_NAME}-${++documentCount}`;
  /** When the document arrived, by `performance.now()`. */
  committed = performance.now();
  title = '';
  /** @type {import('playwright-core').Request | undefined} The request that brought the document. */
  request;

  /** @param {Page} page */
  constructor(page) {
    super();
    this.traffic = new Traffic(page);
    adapter.onDocument(page, (request) => {
      this.document = `${PROCESS_NAME}-${++documentCount}`;
      this.committed = performance.now();
      this.title = '';
      this.request = request;
      this.traffic.abandon(undefined, request);
      this.emit('document');
    });

    stuck.watch(page);
    // Upstream asks every tab for its title after every call, which keeps ours fresh at no cost.
    const askTitle = page.title.bind(page);
    page.title = async () => (this.title = await askTitle());

    // A tab that a page opens is reported only once it has its first document.
    const first = this.document;
    page.requests().then(
      (requests) => {
        if (this.document !== first) return;
        this.request = requests.findLast(
          (sent) => sent.isNavigationRequest() && frameOf(sent) === page.mainFrame(),
        );
      },
      () => {},
    );
  }
}

/** @type {WeakMap<Page, Tab>} */
const tabs = new WeakMap();

/** @param {Page} page */
function tabOf(page) {
  const tab = tabs.get(page) ?? new Tab(page);
  tabs.set(page, tab);
  return tab;
}

module.exports = { tabOf };
