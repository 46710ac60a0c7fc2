// A browser of this process: started when needed, lent out a context at a time, stopped when unused.
'use strict';

const { isDeepStrictEqual } = require('node:util');

const { LATE, within } = require('../shared/within');
const { viewOfBrowser } = require('./browser-view');
const { runFor } = require('../shared/calls');
const { Spare } = require('./spare');
const { claimedTabs } = require('./tab-claims');
const { TabOwners } = require('./tab-owners');

/**
 * @typedef {import('playwright-core').Browser} Browser
 * @typedef {import('playwright-core').BrowserContext} BrowserContext
 *
 * @typedef {object} Wishes What a session asks of the browser.
 * @property {string} session Its id.
 * @property {import('./tab-claims').Claims} claims
 * @property {any} config Upstream's settings.
 * @property {object} options Its parsed command line.
 * @property {boolean} borrowed Whether the browser's own context is somebody's, and not made or rented for us.
 * @property {boolean} warm
 * @property {number} keepMs
 * @property {number} closeMs
 *
 * @typedef {object} Place A session's place in the browser.
 * @property {BrowserContext} context
 * @property {boolean} isBorrowed Whether the context is somebody's own.
 * @property {boolean} needsClaims Whether its tabs would be left among other people's if this process died.
 * @property {() => boolean} hasNeighbours
 * @property {(working?: Promise<unknown>) => Promise<void>} leave `working` is a call that is still acting.
 * @property {(cause: string) => void} giveUp
 */

/** The next spare is made a little later, so that it does not slow the first page of the session that took one. */
const NEXT_SPARE_MS = 1500;

/** @param {any} config */
function isLocal({ browser, extension }) {
  return !browser.cdpEndpoint && !browser.remoteEndpoint && !(extension && !browser.isolated);
}

/**
 * Whether a browser may run with no session in it: it must open no window, and be nobody else's.
 * @param {Wishes} wishes
 */
function mayRunUnused({ config }) {
  return isLocal(config) && config.browser.isolated && config.browser.launchOptions.headless;
}

/** One run of the browser. */
class Run {
  users = 0;
  /** @type {Promise<TabOwners> | undefined} Those of the profile, if sessions share it. */
  profile;
  /** @type {NodeJS.Timeout | undefined} */
  stopTimer;
  spare = new Spare();

  /**
   * @param {Promise<Browser>} browser
   * @param {Wishes} wishes Those that it was started with.
   */
  constructor(browser, wishes) {
    this.browser = browser;
    this.wishes = wishes;
  }
}

class SharedBrowser {
  /** @type {Run | undefined} */
  #run;
  /** @type {Promise<unknown>} The last browser must let go of its profile before the next one starts. */
  #closing = Promise.resolve();
  #upstream;
  #giveUp;

  /**
   * @param {Pick<import('../adapter').Upstream, 'startBrowser'>} upstream
   * @param {(cause: string) => void} giveUp
   */
  constructor(upstream, giveUp) {
    this.#upstream = upstream;
    this.#giveUp = giveUp;
  }

  /**
   * A profile's device and viewport are set when its browser starts, for all its tabs.
   * @param {Wishes} wishes
   */
  checkCanServe({ config }) {
    const running = this.#run?.wishes.config.browser;
    if (!running || running.isolated || running.remoteEndpoint) return;
    if (isDeepStrictEqual(running.contextOptions, config.browser.contextOptions)) return;
    throw new Error(
      'Another session is using this browser profile with another device or viewport, and a profile has one ' +
        'for all its tabs. Ask for the same, or change the size of a tab with browser_resize.',
    );
  }

  /**
   * Starts the browser and a spare context ahead of need, where that can do no harm.
   * @param {Wishes} wishes
   */
  warm(wishes) {
    if (!wishes.warm || !mayRunUnused(wishes)) return;
    const run = this.#start(wishes);
    this.#makeSpare(run, wishes, 0);
    if (run.users === 0) this.#stopLater(run);
  }

  /**
   * @param {Wishes} wishes
   * @param {boolean} isFirst Whether the session sees those tabs of a profile that no other has opened.
   * @param {import('../shared/calls').Owner} owner
   * @returns {Promise<Place>}
   */
  async enter(wishes, isFirst, owner) {
    this.checkCanServe(wishes);
    const run = this.#start(wishes);
    clearTimeout(run.stopTimer);
    run.users++;
    try {
      const browser = await run.browser;
      // A Playwright server can make contexts, so there only the first session needs the one that it finds.
      const { isolated, remoteEndpoint } = wishes.config.browser;
      const isOurs = Boolean(isolated || (remoteEndpoint && !isFirst));
      const tabs = await runFor(undefined, () =>
        isOurs ? this.#own(run, browser, wishes) : this.#profile(run, browser),
      );
      // The tabs of a person's own browser outlive the first session, as they do without the proxy.
      const isForeign = !isOurs && !isLocal(wishes.config);
      const keepsTabs = isForeign && isFirst;
      const { allowedOrigins, blockedOrigins } = wishes.config.network ?? {};
      const guardsOrigins = Boolean(allowedOrigins?.length || blockedOrigins?.length);
      const terms = {
        owner,
        session: wishes.session,
        isFirst: isFirst || isOurs,
        isOurs,
        keepsTabs,
        guardsOrigins,
      };
      const view = viewOfBrowser(browser, tabs, terms);
      const depart = async (/** @type {Promise<unknown> | undefined} */ working) => {
        // Where neither the tabs nor the connection will close, nothing else would stop a call from acting.
        if (keepsTabs && run.users > 1 && working && (await within(wishes.closeMs, working)) === LATE)
          this.#giveUp("another session's call would not end, so the connection to the browser was cut");
        if (
          (await within(
            wishes.closeMs,
            view.close().then(() => this.#release(run)),
          )) === LATE
        )
          this.#giveUp(
            `a session's tabs would not close within ${wishes.closeMs / 1000} s, so the browser was stopped`,
          );
      };
      /** @type {Promise<void> | undefined} */
      let left;
      /** @type {Place['leave']} */
      const leave = (working) => (left ??= depart(working));
      view.context.once('close', () => queueMicrotask(() => leave()));
      const [needsClaims, hasNeighbours] = [isForeign && !isFirst, () => run.users > 1];
      const isBorrowed = !isOurs && wishes.borrowed;
      return { context: view.context, isBorrowed, needsClaims, hasNeighbours, leave, giveUp: this.#giveUp };
    } catch (error) {
      void this.#release(run);
      throw error;
    }
  }

  /** @param {Pick<import('../adapter').Upstream, 'startBrowser'>} upstream Starts a browser beside this one. */
  another(upstream) {
    return new SharedBrowser(upstream, this.#giveUp);
  }

  closeIfUnused() {
    return this.#run?.users === 0 ? this.close() : undefined;
  }

  /** Stops the browser, or lets go of it if it is not ours. */
  close() {
    const run = this.#run;
    this.#run = undefined;
    if (run) this.#closing = run.browser.then((browser) => browser.close()).catch(() => {});
    return this.#closing;
  }

  /** @param {Wishes} wishes */
  #start(wishes) {
    if (this.#run) return this.#run;
    const start = () => this.#closing.then(() => this.#upstream.startBrowser(wishes.config, wishes.options));
    const run = new Run(runFor(undefined, start), wishes);
    const forget = () => void (this.#run === run && (this.#run = undefined));
    run.browser.then((browser) => browser.once('disconnected', forget), forget);
    return (this.#run = run);
  }

  /**
   * @param {Run} run
   * @param {Browser} browser
   * @param {Wishes} wishes
   */
  async #own(run, browser, wishes) {
    const options = wishes.config.browser.contextOptions;
    const tabs = (await run.spare.take(options)) ?? new TabOwners(await browser.newContext(options));
    if (wishes.warm && mayRunUnused(wishes)) this.#makeSpare(run, wishes, NEXT_SPARE_MS);
    return tabs;
  }

  /**
   * @param {Run} run
   * @param {Browser} browser
   */
  #profile(run, browser) {
    const { config, claims } = run.wishes;
    const open = async () => {
      const context = browser.contexts()[0] ?? (await browser.newContext(config.browser.contextOptions));
      return new TabOwners(context, { claimed: await claimedTabs(context, claims) });
    };
    return (run.profile ??= open());
  }

  /**
   * @param {Run} run
   * @param {Wishes} wishes
   * @param {number} delayMs
   */
  #makeSpare(run, { config }, delayMs) {
    runFor(undefined, () => run.spare.prepare(run.browser, config.browser.contextOptions, delayMs));
  }

  /** @param {Run} run */
  async #release(run) {
    if (--run.users > 0 || this.#run !== run) return;
    if (mayRunUnused(run.wishes)) this.#stopLater(run);
    else await this.close();
  }

  /** @param {Run} run */
  #stopLater(run) {
    clearTimeout(run.stopTimer);
    run.stopTimer = setTimeout(() => this.#run === run && this.close(), run.wishes.keepMs);
  }
}

module.exports = { SharedBrowser };
