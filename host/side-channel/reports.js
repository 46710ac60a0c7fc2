// Tells the host of console messages, failed requests and downloads as they happen.
'use strict';

const keys = require('./fields/typing');
const { host } = require('./host');
const typing = require('./live/person-typing');
const probe = require('./probe');
const session = require('./session');
const { tabOf } = require('./tabs');

/** @typedef {import('playwright-core').Page} Page */

const MAX_TEXT_BYTES = 64 * 1024;
const MAX_URL_BYTES = 2 * 1024;

/** @type {Record<string, string>} Any other type of message is `info`. */
const LEVELS = {
  assert: 'error',
  error: 'error',
  warning: 'warn',
  clear: 'debug',
  debug: 'debug',
  endGroup: 'debug',
  profile: 'debug',
  profileEnd: 'debug',
  startGroup: 'debug',
  startGroupCollapsed: 'debug',
  trace: 'debug',
  verbose: 'debug',
};

/** How the browsers say that the page, or leaving it, called a request off. */
const CALLED_OFF = /ERR_ABORTED|NS_BINDING_ABORTED|cancell?ed/i;

/**
 * Masks upstream's secrets, and only then cuts, so that no part of one is left.
 * @param {string} raw
 * @param {number} maxBytes
 */
function presentable(raw, maxBytes) {
  const text = host.redact(raw);
  const size = Buffer.byteLength(text);
  if (size <= maxBytes) return text;
  const { read, written } = new TextEncoder().encodeInto(text, new Uint8Array(maxBytes));
  return `${text.slice(0, read)}… (${size - written} more bytes were cut)`;
}

/**
 * @param {Page | null} source A service worker has no page.
 * @param {{level: string, text: string, url?: string, line?: number, stack?: string, time: number}} entry
 */
function sendConsole(source, { level, text, url, line, stack = '', time }) {
  const page = source ?? session.currentPage();
  const trace = probe.withoutOwnFrames(stack);
  // What a wrapped function throws seems to come from the probe, so its caller is named instead.
  const caller = /^ +at (?:[^(\n]*\()?(\w+:\/\/\S+:\d+):\d+\)?$/m.exec(trace)?.[1] ?? '';
  const location = url && url !== probe.NAME ? url + (line === undefined ? '' : `:${line + 1}`) : caller;
  const said = probe.withoutOwnFrames(text);
  // The browser's own sentences are well known, so a mask in one would give a key away.
  const masked = line === undefined && !stack ? said : keys.mask(said);
  host.tell('console', {
    item: {
      document: page ? tabOf(page).document : '',
      level,
      text: presentable(masked, MAX_TEXT_BYTES),
      location: presentable(location, MAX_URL_BYTES),
      stack: presentable(trace.split(said).join(masked), MAX_TEXT_BYTES),
      time: Math.round(time),
    },
  });
}

/** @param {import('playwright-core').ConsoleMessage} message */
function onMessage(message) {
  if (typing.withholds()) return;
  const { url, lineNumber, columnNumber } = message.location();
  // The browser's own messages, such as a failed load, name an address but no place in it.
  const line = lineNumber || columnNumber || message.args().length > 0 ? lineNumber : undefined;
  const level = LEVELS[message.type()] ?? 'info';
  sendConsole(message.page(), {
    level,
    text: message.text(),
    url,
    line,
    time: message.timestamp(),
  });
}

/**
 * @param {Page | null} page
 * @param {Error} error
 * @param {{url: string, line: number}} [location]
 */
function onError(page, error, location) {
  if (typing.withholds()) return;
  const text = [error?.name, error?.message ?? String(error)].filter(Boolean).join(': ');
  sendConsole(page, { level: 'error', text, ...location, stack: error?.stack, time: Date.now() });
}

/** @param {number} count */
function reportFlood(count) {
  const text = `pwproxy left out ${count} console messages: they came too fast for a browser that sessions share.`;
  if (session.context()) sendConsole(null, { level: 'warn', text, time: Date.now() });
}

/** @param {number} count */
function reportWithheld(count) {
  const text = `pwproxy left out ${count} console messages: they could hold what a person typed.`;
  sendConsole(null, { level: 'warn', text, time: Date.now() });
}

/**
 * @param {import('playwright-core').Request} request
 * @param {string} reason
 */
function onFailure(request, reason) {
  if (typing.isUnderWay()) return;
  const url = presentable(request.url(), MAX_URL_BYTES);
  host.tell('event', { item: { kind: 'request-failed', method: request.method(), url, reason } });
}

/**
 * Reports on every tab of a context, beginning with what its first tabs have logged already.
 * @param {import('playwright-core').BrowserContext} context
 */
async function reportOn(context) {
  context.on('response', (response) => {
    if (response.status() >= 400) onFailure(response.request(), String(response.status()));
  });
  context.on('requestfailed', (request) => {
    const reason = request.failure()?.errorText ?? 'failed';
    if (!CALLED_OFF.test(reason)) onFailure(request, reason);
  });

  // Answers and events come in one order, so listening from the moment of the answer repeats nothing.
  const pages = context.pages();
  const messages = Promise.all(pages.map((page) => page.consoleMessages().catch(() => []))).then((earlier) => {
    earlier.flat().forEach(onMessage);
    context.on('console', onMessage);
  });
  const errors = Promise.all(pages.map((page) => page.pageErrors().catch(() => []))).then((earlier) => {
    earlier.forEach((thrown, index) => thrown.forEach((error) => onError(pages[index], error)));
    context.on('weberror', (thrown) => onError(thrown.page(), thrown.error(), thrown.location?.()));
  });
  await Promise.all([messages, errors]);
}

/**
 * Settles when upstream has saved the file, or has failed to.
 * @param {import('playwright-core').Download} download
 * @returns {Promise<void>}
 */
function reportDownload(download) {
  const name = presentable(download.suggestedFilename(), MAX_URL_BYTES);
  host.tell('event', { item: { kind: 'download-started', name } });
  const saveAs = download.saveAs.bind(download);
  return new Promise((resolve) => {
    download.saveAs = async (path) => {
      try {
        await saveAs(path);
        host.tell('event', { item: { kind: 'download-finished', name, path } });
      } catch (error) {
        const url = presentable(download.url(), MAX_URL_BYTES);
        host.tell('event', {
          item: { kind: 'request-failed', method: 'GET', url, reason: 'the download failed' },
        });
        throw error;
      } finally {
        resolve();
      }
    };
  });
}

module.exports = { MAX_URL_BYTES, presentable, reportDownload, reportFlood, reportOn, reportWithheld };
