// The operations that only the host may ask for, and the news of the current tab that it shows to people.
'use strict';

const adapter = require('../adapter');
const { withoutSecrets } = require('../fields');
const { host } = require('../host');
const person = require('./person');
const typing = require('./person-typing');
const { MAX_URL_BYTES, presentable } = require('../reports');
const screen = require('./screen');
const session = require('../session');

/** @type {Record<string, (args: any) => unknown>} */
const operations = {
  screen: screen.turn,
  'take-over': person.takeOver,
  input: person.input,
  'hand-back': person.handBack,
};

let told = '';

/** Call this when the current tab, its address or its dialog may have changed. */
function refresh() {
  screen.follow();
  const page = session.livePage();
  const [modal] = page ? adapter.modals(page) : [];
  const item = {
    url: page && presentable(withoutSecrets(typing.maskIn(page.url())), MAX_URL_BYTES),
    dialog: modal && { kind: modal.kind, message: presentable(modal.message, MAX_URL_BYTES) },
  };
  if (told !== (told = JSON.stringify(item))) host.tell('tab', { item });
}

/** Upstream hears the same events, and has to be done with them first. */
const refreshSoon = () => void setImmediate(refresh);

/** @param {import('playwright-core').Page} page */
function watch(page) {
  page.on('framenavigated', (frame) => frame.parentFrame() || refreshSoon());
  page.on('dialog', refreshSoon).on('filechooser', refreshSoon).on('close', refreshSoon).on('crash', refreshSoon);
  person.watch(page, refresh);
  screen.watch(page);
  refreshSoon();
}

module.exports = { operations, refresh, watch };
