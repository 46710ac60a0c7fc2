// The `fields` operation: which text fields of the current tab are passwords.
'use strict';

const adapter = require('../adapter');
const { unlessBlocked } = require('../health/blocking');
const { within } = require('../shared/within');
const inPage = require('./in-page');
const keys = require('./typing');
const nodes = require('../script/nodes');
const session = require('../session');
const { evaluate, evaluateOn } = require('../state/evaluate');

/**
 * @typedef {import('playwright-core').Page} Page
 * @typedef {{target: string, secret?: boolean}} Wanted
 */

const TIMEOUT_MS = 2000;

/** A frame from elsewhere that is busy or still loading should not hold up every reply. */
const SUBFRAME_TIMEOUT_MS = 500;

/** How many characters of a value are enough to find it in a snapshot. */
const SHOWN_LENGTH = 100;

/** @type {Set<string>} The names under which forms send the password fields seen so far. */
const passwordNames = new Set();

/**
 * The page's answer, or undefined if it cannot give one in time.
 * @template T
 * @param {Page} page
 * @param {number} milliseconds
 * @param {() => Promise<T>} ask
 * @returns {Promise<T | undefined>}
 */
async function askPage(page, milliseconds, ask) {
  const answer = await within(milliseconds, unlessBlocked(page, ask)).catch(() => undefined);
  return typeof answer === 'symbol' ? undefined : answer;
}

/**
 * Finds a selector or a locator as upstream does, so that both mean the same element.
 * @param {Page} page
 * @param {Wanted} wanted
 */
async function describeTarget(page, { target, secret }) {
  const node = nodes.parse(target);
  if (node) {
    const wanted = { script: node.script, id: node.id, secret: Boolean(secret) };
    return evaluate(nodes.frameOf(page, node), inPage.describeNode, wanted, inPage.callees);
  }
  const locator = await adapter.locate(page, target);
  return evaluateOn(locator, inPage.describe, Boolean(secret), inPage.callees);
}

/** @param {{targets?: Wanted[], typing?: string[]}} args */
async function fields({ targets = [], typing = [] }) {
  keys.expect(typing);
  const page = session.livePage();
  if (!page) return undefined;
  const options = { targets, shownLength: SHOWN_LENGTH };
  // A frame without a URL has not begun to load, and has no document to ask.
  const frames = page.frames().filter((frame) => frame.url());
  const answers = await Promise.all(
    frames.map((frame) => {
      const timeout = frame.parentFrame() && !targets.length ? SUBFRAME_TIMEOUT_MS : TIMEOUT_MS;
      return askPage(page, timeout, () => evaluate(frame, inPage.scan, options, inPage.callees));
    }),
  );
  const scans = answers.filter((scan) => scan !== undefined);
  const filled = scans.flatMap((scan) => scan.filled);
  for (const { password } of filled) if (password?.name) passwordNames.add(password.name);

  const described = targets.map(async (wanted) => {
    const holders = scans.filter(({ found }) => Object.hasOwn(found, wanted.target));
    if (holders.length === 1) return holders[0].found[wanted.target];
    return (await askPage(page, TIMEOUT_MS, () => describeTarget(page, wanted))) ?? null;
  });
  return {
    complete: scans.length === frames.length,
    filled,
    focus_on_password: scans.some((scan) => scan.focusOnPassword),
    targets: await Promise.all(described),
  };
}

/**
 * Starts to note the password fields of each document, before one can be turned into plain text.
 * @param {Page} page
 */
function watch(page) {
  /** @param {import('playwright-core').Frame} frame */
  const install = (frame) => void evaluate(frame, inPage.passwords, undefined).catch(() => {});
  page.on('framenavigated', install);
  page.frames().forEach(install);
}

/**
 * A URL that can be shown and listed: without credentials, passwords and tokens.
 * @param {string} url
 */
function withoutSecrets(url) {
  if (url.startsWith('data:')) return 'data:…';
  const isSecret = (/** @type {string} */ name) =>
    /pass|pwd|token|secret|key|signature|^(code|sig|auth|jwt)$/i.test(name) ||
    [...new URLSearchParams(name).keys()].some((key) => passwordNames.has(key));
  return url
    .replace(/^(\w+:\/\/)[^/?#]*@/, '$1')
    .replace(/([?&#])([^?&#=]+)=[^&#]+/g, (pair, lead, name) =>
      isSecret(name) ? `${lead}${name}=[redacted]` : pair,
    );
}

module.exports = { fields, watch, withoutSecrets };
