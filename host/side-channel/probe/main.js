// Runs in the page, so it may use nothing outside its one function.
'use strict';

/**
 * @typedef {object} Question
 * @property {string} [document] The document whose clock `since` is on.
 * @property {number} since When the action began.
 * @property {number} shortMs Timers and animations up to this length are always waited for.
 * @property {number} debounceMs The same for timers, while the action has changed nothing yet.
 * @property {number} windowMs What is left of the time in which any effect counts.
 */

/**
 * What one frame of the page's life looked like.
 * @typedef {object} Report
 * @property {string} document
 * @property {number} clock
 * @property {boolean} loading
 * @property {boolean} timers Short work is pending.
 * @property {boolean} animations A short animation is running.
 * @property {boolean} stirred Something happened during the frame.
 * @property {boolean} growing A loop that the action started is adding elements.
 * @property {boolean} working The application shows that it is at work, or has yet to show anything.
 * @property {boolean} isShell The document is new, and has nothing to show.
 * @property {boolean} openedChannel The action has started a stream, socket or worker.
 * @property {number} nextInMs When other work that the action caused is next due.
 * @property {number} departureAgoMs
 * @property {string[]} background Addresses that were requested, but not because of the action.
 * @property {string[]} unread Addresses whose answers the page does not read.
 */

/**
 * Puts the probe together, once for each window.
 * @param {string} key
 * @param {string} eventKey
 * @param {typeof import('./causes') & typeof import('./jobs') & typeof import('./results')
 *   & typeof import('./document') & typeof import('./animations') & typeof import('./departures')
 *   & typeof import('./scrolls') & typeof import('./listeners') & typeof import('./work')} parts
 */
function installProbe(key, eventKey, parts) {
  /** Frames that are out of sight are never painted. */
  const UNPAINTED_FRAME_MS = 40;

  const installed = Reflect.get(window, Symbol.for(key));
  if (installed) return void installed.attach(eventKey);

  // A sandboxed frame would run none of the probe's callbacks, and log an error for each.
  if (matchMedia('(scripting: none)').matches) {
    return void Object.defineProperty(window, Symbol.for(key), {
      value: { attach() {}, report: () => null, version() {} },
    });
  }

  const NativePromise = Promise;
  const afterDelay = setTimeout.bind(window);
  const beforePaint = requestAnimationFrame.bind(window);
  const random = Math.random;

  /** The newest causes of what has happened during this frame. */
  const stirredBy = { loop: -Infinity, other: -Infinity };

  /** @param {import('./causes').Cause} cause */
  function stir({ root, repeats }) {
    const kind = repeats ? 'loop' : 'other';
    stirredBy[kind] = Math.max(stirredBy[kind], root);
  }

  /** The newest cause of a change to the document that has not been through a frame yet. */
  let unpaintedBy = -Infinity;

  /** @param {import('./causes').Cause} cause */
  function onChange(cause) {
    // With other frames about, a message may be on its way to one that has already answered.
    if (cause.repeats || window.length > 0 || window !== top) stir(cause);
    else unpaintedBy = Math.max(unpaintedBy, cause.root);
  }

  const causes = parts.followCauses();
  const jobs = parts.trackJobs(causes);
  const results = parts.trackResults(causes, jobs, stir);
  const scrolls = parts.watchScrolls(causes);
  const listeners = parts.watchListeners(causes, eventKey);
  const watched = parts.watchDocument(causes, onChange, stir, scrolls, listeners);
  const work = parts.watchWork(watched);
  const animations = parts.watchAnimations(causes, watched);
  const departures = parts.watchDepartures(causes);

  /** @type {WeakMap<Document, string>} */
  const names = new WeakMap();

  /**
   * Returns a name for the window's document.
   * @param {string} [newEventKey] That of a later session in the same tab.
   */
  function attach(newEventKey) {
    listeners.attach(newEventKey);
    watched.attach();
    departures.attach();
    const name = names.get(document) ?? random().toString(36).slice(2);
    names.set(document, name);
    return name;
  }

  /**
   * Observers of size and visibility, and what they queue, have all run by the end of this.
   * @param {number} since
   * @returns {Promise<{painted: boolean, animationEndMs: number}>} How things stood in the frame.
   */
  function nextFrame(since) {
    stirredBy.loop = stirredBy.other = unpaintedBy = -Infinity;
    const frame = { painted: false, animationEndMs: Infinity };
    return new NativePromise((resolve) => {
      beforePaint(() => {
        unpaintedBy = -Infinity;
        frame.painted = true;
        frame.animationEndMs = animations.nextEndInMs(since);
        afterDelay(resolve, 0, frame);
      });
      afterDelay(resolve, UNPAINTED_FRAME_MS, frame);
    });
  }

  /** @type {ReturnType<typeof nextFrame> | undefined} It passes while the first question is on its way. */
  let frameAfterLoad;
  if (window === top) addEventListener('load', () => void (frameAfterLoad = nextFrame(-1)), { once: true });

  /**
   * @param {Question} question
   * @returns {Promise<Report>}
   */
  async function report({ shortMs, debounceMs, windowMs, ...question }) {
    const name = attach();
    const since = question.document === name ? question.since : -1;
    const watching = (since < 0 && frameAfterLoad) || nextFrame(since);
    frameAfterLoad = undefined;
    const frame = await watching;
    const unchanged = since >= 0 && watched.latestRoot.change < since;
    const pending = jobs.outlook(since, unchanged ? debounceMs : shortMs);
    // An animation that has run out since the frame fires its event only in the next one.
    const animationEndMs = Math.min(frame.animationEndMs, animations.nextEndInMs(since));
    // Events of scrolls and animations come with a frame, so one that is late proves nothing.
    const frameIsLate = !frame.painted && window === top && !document.hidden;
    const goesOn = scrolls.underWay(since) || frameIsLate || stirredBy.loop >= since;
    const { indicator, mayMove, shell } = work.signs(since);
    return {
      document: name,
      clock: causes.now(),
      loading: since < 0 && document.readyState !== 'complete',
      timers: pending.short,
      // What fades in as a document loads is there already.
      animations: since >= 0 && animationEndMs <= shortMs,
      stirred: Math.max(stirredBy.other, unpaintedBy) >= since,
      growing: since >= 0 && pending.looping && watched.latestRoot.growth >= since,
      working:
        indicator ||
        (shell && results.openedChannel(since)) ||
        ((shell || (mayMove && since >= 0)) && pending.nextInMs < Infinity),
      isShell: shell,
      openedChannel: results.openedChannel(since),
      nextInMs: goesOn ? 0 : Math.min(pending.nextInMs, animationEndMs),
      departureAgoMs: departures.askedAgoMs(since),
      ...results.ignorable(since, windowMs),
    };
  }

  /** Any script that has run may have changed a style rule, which nothing can observe. */
  const version = () => `${attach()}.${watched.currentVersion()}.${jobs.runCount()}`;

  Object.defineProperty(window, Symbol.for(key), { value: Object.freeze({ attach, report, version }) });
  attach();
}

module.exports = { installProbe };
