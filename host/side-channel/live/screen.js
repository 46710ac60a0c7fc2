// The live view: pictures of the current tab, and marks for what is acted on. Nothing runs while it is off.
'use strict';

const { setTimeout: sleep } = require('node:timers/promises');

const { hasDialog, unlessBlocked } = require('../health/blocking');
const { host } = require('../host');
const session = require('../session');
const { surround } = require('../shared/surround');
const { cdpOf } = require('../shared/targets');
const { evaluate } = require('../state/evaluate');

/**
 * @typedef {import('playwright-core').Page} Page
 * @typedef {{type: 'frame', jpeg: string, width: number, height: number}} Picture
 * @typedef {Picture | {type: 'no-screen', reason: string}} Sight
 * @typedef {(sight: Sight) => void} Show
 * @typedef {{deviceWidth: number, deviceHeight: number, pageScaleFactor: number, timestamp?: number}} Metadata
 */

const QUALITY = 70;
const LONGEST_SIDE_PX = 1920;
const FRAME_MS = 30;
/** The pause between screenshots, where there is no stream. */
const SCREENSHOT_PAUSE_MS = 200;
const SCREENSHOT_TIMEOUT_MS = 5000;
/** A tab that paints nothing, such as one behind another, gets a screenshot after this long. */
const FIRST_FRAME_MS = 1000;

let isOn = false;
/** @type {{page: Page | undefined, stop: AbortController} | undefined} */
let running;

/**
 * Sends the newest sight, at a limited rate.
 * @param {AbortSignal} signal
 * @returns {Show}
 */
function pacer(signal) {
  /** @type {Sight | undefined} */
  let waiting;
  let isPausing = false;
  const send = () => {
    isPausing = Boolean(waiting) && !signal.aborted;
    if (!isPausing) return;
    host.tell('screen', { item: waiting });
    waiting = undefined;
    setTimeout(send, FRAME_MS);
  };
  return (sight) => {
    waiting = sight;
    if (!isPausing) send();
  };
}

/**
 * @param {Page} page
 * @returns {Promise<Sight>}
 */
async function screenshot(page) {
  const take = async () => {
    const timeout = SCREENSHOT_TIMEOUT_MS;
    const image = await page.screenshot({
      type: 'jpeg',
      quality: QUALITY,
      scale: 'css',
      caret: 'initial',
      timeout,
    });
    const size = await evaluate(page.mainFrame(), () => ({ width: innerWidth, height: innerHeight }), undefined);
    return /** @type {Picture} */ ({ type: 'frame', jpeg: image.toString('base64'), ...size });
  };
  const taken = await unlessBlocked(page, take).catch(() => undefined);
  if (typeof taken === 'object') return taken;
  return {
    type: 'no-screen',
    reason: hasDialog(page) ? 'A dialog covers the page.' : 'The page gives no picture.',
  };
}

/** @type {(page: Page, show: Show, signal: AbortSignal) => Promise<void>} */
async function takeScreenshots(page, show, signal) {
  for (let last; !signal.aborted; await sleep(SCREENSHOT_PAUSE_MS)) {
    const sight = await screenshot(page);
    const content = sight.type === 'frame' ? sight.jpeg : sight.reason;
    if (content !== last && !signal.aborted) show(sight);
    last = content;
  }
}

/**
 * Playwright's own screencast is left to upstream's video tools, since a page has only one.
 * @type {(page: Page, show: Show, signal: AbortSignal) => Promise<void>}
 */
async function stream(page, show, signal) {
  const cdp = await cdpOf(page);
  if (signal.aborted) return;
  let hasFrame = false;
  let newest = 0;
  /** @type {AbortController | undefined} */
  let screenshots;
  /** @param {{data: string, sessionId: number, metadata: Metadata}} frame */
  const onFrame = ({ data, sessionId, metadata }) => {
    hasFrame = true;
    cdp.send('Page.screencastFrameAck', { sessionId }).catch(() => {});
    // Frames are encoded side by side, so a small one can overtake a large one.
    const { timestamp = newest } = metadata;
    if (timestamp < newest) return;
    newest = timestamp;
    // Tabs share a window, and the stream is cut to that once another tab has been resized.
    const { width = metadata.deviceWidth, height = metadata.deviceHeight } = page.viewportSize() ?? {};
    if (Math.abs(width - metadata.deviceWidth) > 1 || Math.abs(height - metadata.deviceHeight) > 1) {
      if (screenshots) return;
      screenshots = new AbortController();
      return void takeScreenshots(page, show, screenshots.signal);
    }
    screenshots?.abort();
    screenshots = undefined;
    const inCss = (/** @type {number} */ side) => Math.round(side / (metadata.pageScaleFactor || 1));
    show({ type: 'frame', jpeg: data, width: inCss(metadata.deviceWidth), height: inCss(metadata.deviceHeight) });
  };
  cdp.on('Page.screencastFrame', onFrame);
  signal.addEventListener('abort', () => {
    screenshots?.abort();
    cdp.off('Page.screencastFrame', onFrame);
    cdp.send('Page.stopScreencast').catch(() => {});
  });
  const size = { maxWidth: LONGEST_SIDE_PX, maxHeight: LONGEST_SIDE_PX };
  const started = cdp.send('Page.startScreencast', {
    format: 'jpeg',
    quality: QUALITY,
    sendLastFrame: true,
    ...size,
  });
  const standIn = async () => {
    await sleep(FIRST_FRAME_MS);
    const sight = hasFrame || signal.aborted ? undefined : await screenshot(page);
    if (sight && !hasFrame) show(sight);
  };
  await Promise.all([started, standIn()]);
}

/** Moves the view to the current tab. */
function follow() {
  const page = session.livePage();
  if (!running || !isOn || running.page !== page) startOver(page);
}

/** @param {Page | undefined} page */
function startOver(page) {
  running?.stop.abort();
  running = isOn ? { page, stop: new AbortController() } : undefined;
  if (!running) return;
  const { signal } = running.stop;
  const show = pacer(signal);
  if (page) stream(page, show, signal).catch(() => takeScreenshots(page, show, signal));
  else show({ type: 'no-screen', reason: 'The browser has no open tab.' });
}

/**
 * Chromium drops a stream's first frame of a new size, and a still page paints no other.
 * @param {Page} page
 */
function watch(page) {
  surround(page, ['setViewportSize'], (resize) =>
    resize().finally(() => running?.page === page && startOver(page)),
  );
}

/** @param {{on: boolean}} args */
function turn({ on }) {
  isOn = on;
  follow();
  return null;
}

/**
 * Runs in the page.
 * @param {{script: string, id: number}} node
 */
function boxOf({ script, id }) {
  const element = Reflect.get(self, Symbol.for(`pwproxy.script.${script}`))?.methods.element(id);
  return /** @type {DOMRect | undefined} */ (element?.getBoundingClientRect().toJSON());
}

/**
 * Tells where the node is that a call is about to act on. The call does not wait for this.
 * @param {import('playwright-core').Frame} frame
 * @param {{script: string, id: number}} node
 */
function mark(frame, { script, id }) {
  if (!isOn) return;
  const corner = async () => {
    if (!frame.parentFrame()) return { x: 0, y: 0 };
    const owner = await frame.frameElement();
    return owner.boundingBox().finally(() => owner.dispose());
  };
  Promise.all([evaluate(frame, boxOf, { script, id }), corner()]).then(
    ([box, from]) => {
      if (!box || !from) return;
      const { width, height } = box;
      host.tell('mark', { item: { type: 'mark', x: from.x + box.x, y: from.y + box.y, width, height } });
    },
    () => {},
  );
}

module.exports = { follow, mark, turn, watch };
