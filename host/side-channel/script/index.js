// The `script` operation: runs a plugin's script in the isolated worlds of the current tab's frames.
// docs/page-scripts.md describes it as a plugin's author sees it.
'use strict';

const { randomUUID } = require('node:crypto');

const action = require('../action');
const adapter = require('../adapter');
const { BLOCKED } = require('../health/blocking');
const { LATE, within } = require('../shared/within');
const { askDocument, knownStatus, refreshSurroundings, wakeUnloadedFrames } = require('../document');
const { frameNumbered, introduceChildren, numberOf, OWNERS } = require('./frames');
const { host } = require('../host');
const probe = require('../probe');
const { STUCK } = require('../health/stuck');
const { tabOf } = require('../tabs');

/**
 * @typedef {import('playwright-core').Frame} Frame
 * @typedef {import('playwright-core').Page} Page
 * @typedef {{frame?: number, selector?: string, method: string, argument: unknown}} Question
 * @typedef {{frame: number, value?: unknown, threw?: string, missing?: 'gone' | 'late'}} Item
 * @typedef {{name: string, digest: string, source: string, deliveries: WeakMap<object, Promise<unknown>>, worlds: WeakSet<object>}} Script
 */

const CHILD_FRAME_MS = 2000;
/** Frames that share a thread answer one after another. */
const MS_FOR_EACH_QUESTION = 25;
const MOST_MATCHES = 20;
/** Playwright's large script is loaded this long after a look, while the agent reads the reply. */
const WARM_UP_DELAY_MS = 150;

/** A tab can outlive this session, and another then numbers its frames differently. */
const SESSION = randomUUID();

/** @type {Map<string, Script>} By plugin. */
const scripts = new Map();
/** @type {WeakSet<Frame>} Those that still owe an answer, and would hold up every question. */
const silent = new WeakSet();

/**
 * Runs in the page.
 * @param {{name: string, stamp: string, frame: number, owners: string, probeKey: string, prefix: string}} given
 * @param {(services: object) => Record<string, Function>} create
 */
function install({ name, stamp, frame, owners, probeKey, prefix }, create) {
  const key = Symbol.for(`pwproxy.script.${name}`);
  const earlier = Reflect.get(self, key);
  if (earlier?.stamp === stamp) return;
  earlier?.methods.dispose?.();
  const methods = create({
    frame,
    probeKey,
    frameOf: (/** @type {Element} */ owner) => Reflect.get(self, Symbol.for(owners))?.get(owner),
    target: (/** @type {object} */ node) => prefix + JSON.stringify({ ...node, script: name, frame }),
  });
  const call = async (
    /** @type {string} */ method,
    /** @type {string} */ argument,
    /** @type {Element} */ element,
  ) => {
    if (!Object.hasOwn(methods, method)) throw new Error(`the script has no method "${method}"`);
    return JSON.stringify([await methods[method](JSON.parse(argument), element), document.title]);
  };
  Reflect.set(self, key, { stamp, methods, call });
}

/** @param {Script} script */
const placeOf = ({ name }) => `self[Symbol.for('pwproxy.source.${name}')]`;

/**
 * Sent by itself, a script's text is the same for every document, so the browser keeps its compiled code.
 * @param {Script} script
 * @param {any} world
 */
function deliver(script, world) {
  const delivery =
    script.deliveries.get(world) ?? world.rawEvaluateJSON(`void (${placeOf(script)} = (${script.source}\n))`);
  script.deliveries.set(world, delivery);
  return delivery;
}

/** @type {WeakSet<Page>} */
const supplied = new WeakSet();

/**
 * Has the scripts travel while a tab's next document loads. None runs before it is asked something.
 * @param {Page} page
 */
function deliverEarly(page) {
  if (supplied.has(page)) return;
  supplied.add(page);
  const deliverAll = async () => {
    const world = await adapter.isolatedWorld(page.mainFrame());
    await Promise.all([...scripts.values()].map((script) => deliver(script, world)));
  };
  tabOf(page).on('document', () => void deliverAll().catch(() => {}));
}

/**
 * @param {Script} script
 * @param {Frame} frame
 * @param {Question} question
 * @param {import('playwright-core').ElementHandle} [element]
 */
async function run(script, frame, { method, argument }, element) {
  const { name, digest, worlds } = script;
  const [world] = await Promise.all([adapter.isolatedWorld(frame), introduceChildren(frame)]);
  const given = {
    name,
    stamp: `${SESSION} ${digest}`,
    frame: numberOf(frame),
    owners: OWNERS,
    probeKey: probe.KEY,
    prefix: adapter.NODE_PREFIX,
  };
  const setUp = worlds.has(world) ? '' : `(${install})(${JSON.stringify(given)}, ${placeOf(script)}),`;
  const inputs = [method, JSON.stringify(argument ?? null)].map((text) => JSON.stringify(text));
  const call = `(${setUp}self[Symbol.for('pwproxy.script.${name}')]).call(${inputs}`;
  const [, text] = await Promise.all([
    deliver(script, world),
    adapter.evaluateApart(frame, element ? `(element) => ${call}, element)` : `${call})`, element),
  ]);
  worlds.add(world);
  const [value, title] = JSON.parse(text, host.config.secrets ? redacted : undefined);
  if (!frame.parentFrame()) tabOf(frame.page()).title = title;
  return value;
}

/** @type {(key: string, value: unknown) => unknown} */
const redacted = (_key, value) => (typeof value === 'string' ? host.redact(value) : value);

/**
 * @param {Script} script
 * @param {Frame} frame
 * @param {Question} question
 * @param {number} patienceMs For a frame other than the top one.
 * @param {import('playwright-core').ElementHandle} [element]
 * @returns {Promise<Item>}
 */
async function askFrame(script, frame, question, patienceMs, element) {
  const number = numberOf(frame);
  if (silent.has(frame)) return { frame: number, missing: 'late' };
  /** @type {Promise<Item>} */
  const answer = run(script, frame, question, element).then(
    (value) => ({ frame: number, value }),
    (error) =>
      frame.isDetached()
        ? { frame: number, missing: 'gone' }
        : { frame: number, threw: host.redact(error.message) },
  );
  const item = frame.parentFrame() ? await within(patienceMs, answer) : await answer;
  if (item !== LATE) return item;
  silent.add(frame);
  void answer.then(() => silent.delete(frame));
  return { frame: number, missing: 'late' };
}

/**
 * @param {Script} script
 * @param {Page} page
 * @param {Question} question
 * @param {number} patienceMs
 * @returns {Promise<Item[]>}
 */
async function ask(script, page, question, patienceMs) {
  if (question.selector === undefined) {
    const frame = frameNumbered(page, question.frame ?? 0);
    return [
      frame
        ? await askFrame(script, frame, question, patienceMs)
        : { frame: question.frame ?? 0, missing: 'gone' },
    ];
  }
  // What is no selector, or fits nothing, has no answers.
  const found = adapter.locate(page, question.selector).then((locator) => locator.elementHandles());
  const elements = await found.catch(() => []);
  try {
    const askOwner = async (/** @type {import('playwright-core').ElementHandle} */ element) => {
      const frame = page.frames().length > 1 ? await element.ownerFrame() : undefined;
      return askFrame(script, frame ?? page.mainFrame(), question, patienceMs, element);
    };
    return await Promise.all(elements.slice(0, MOST_MATCHES).map(askOwner));
  } finally {
    for (const element of elements) element.dispose().catch(() => {});
  }
}

/**
 * It may never be needed, so it does not take the processor from a call that someone waits for.
 * @param {Page} page
 */
function warmUp(page) {
  if (!host.isAnotherWorking()) adapter.loadInjectedScript(page).catch(() => {});
}

/** @param {{owner: string, digest: string, source?: string, questions: Question[], acts?: boolean}} args */
async function script({ owner, digest, source, questions, acts }) {
  if (source !== undefined)
    scripts.set(owner, {
      name: Buffer.from(owner).toString('hex'),
      digest,
      source,
      deliveries: new WeakMap(),
      worlds: new WeakSet(),
    });
  const known = scripts.get(owner);
  if (known?.digest !== digest) return { failure: 'unknown' };
  if (acts) action.begin('script');

  const patienceMs = CHILD_FRAME_MS + MS_FOR_EACH_QUESTION * questions.length;
  const asked = await askDocument(async (page) => {
    const reason = adapter.whyNoScripts(page);
    if (reason) return reason;
    wakeUnloadedFrames(page);
    deliverEarly(page);
    const answers = Promise.all(questions.map((question) => ask(known, page, question, patienceMs)));
    const [items] = await Promise.all([answers, refreshSurroundings(page)]);
    setTimeout(warmUp, WARM_UP_DELAY_MS, page).unref();
    return items.flat();
  });
  if (asked === BLOCKED || asked === STUCK) return { failure: asked.description };
  if (typeof asked === 'string') return { failure: 'unsupported', reason: asked };
  return asked && { status: knownStatus(), items: asked };
}

module.exports = { script };
