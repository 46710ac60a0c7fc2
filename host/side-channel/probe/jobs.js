// Runs in the page, so it may use nothing outside its one function.
'use strict';

/**
 * Work that the page has asked for and that will run its code later.
 * @typedef {object} Job
 * @property {import('./causes').Cause} cause
 * @property {'timeout' | 'interval' | 'result' | 'reply'} kind
 * @property {string} site Tells apart the places that ask, in order to recognise loops.
 * @property {number} asked
 * @property {number} delay
 * @property {number} siteLastRan
 */

/**
 * Keeps the list of pending jobs, and puts timers of every kind on it.
 * @param {import('./causes').Causes} causes
 */
function trackJobs({ current, enter, now, sourceOf, wrap }) {
  const MAX_SITES = 1000;
  const MAX_JOBS = 10000;
  const SITE_LENGTH = 200;

  const { apply } = Reflect;
  const NativeError = Error;

  /** @type {Set<Job>} */
  const pending = new Set();
  /** @type {Map<string, {root: number, at: number}>} The latest run from each site. */
  const runs = new Map();
  let runCount = 0;

  /**
   * @param {Job['kind']} kind
   * @param {() => string} findSite
   * @returns {Job}
   */
  function add(kind, findSite, delay = 0) {
    const { root, repeats } = current();
    const site = repeats ? '' : findSite();
    const last = runs.get(site);
    const cause = { root, repeats: repeats || last?.root === root };
    const job = { cause, kind, site, asked: now(), delay, siteLastRan: last?.at ?? -Infinity };
    if (pending.size >= MAX_JOBS) [...pending].slice(0, MAX_JOBS / 2).forEach((old) => pending.delete(old));
    pending.add(job);
    return job;
  }

  /** @param {Job} job */
  function finish(job) {
    runCount++;
    if (runs.size >= MAX_SITES) runs.clear();
    if (job.site) runs.set(job.site, { root: job.cause.root, at: now() });
    if (job.kind !== 'interval') return void pending.delete(job);
    job.asked = now();
    job.cause = { root: job.cause.root, repeats: true };
  }

  /**
   * A promise's `resolve` has no source of its own, so each `await sleep()` is known by its caller.
   * @param {Function} callback
   */
  function siteOf(callback) {
    const source = sourceOf(callback).slice(0, SITE_LENGTH);
    if (!source.includes('[native code]')) return source;
    const frames = String(new NativeError().stack).split('\n');
    return frames
      .filter((frame) => /:\d+/.test(frame) && !frame.includes('pwproxy-probe'))
      .slice(0, 3)
      .join();
  }

  /**
   * @param {Record<string, Job['kind']>} starters Functions that share one range of ids.
   * @param {string[]} cancellers
   */
  function trackTimers(starters, cancellers) {
    /** @type {Map<number, Job>} */
    const byId = new Map();
    for (const [name, kind] of Object.entries(starters)) {
      wrap(window, name, (call, [given, ...rest]) => {
        const isFunction = typeof given === 'function';
        if (!isFunction && kind !== 'timeout') return call();
        // Source text cannot be wrapped without `eval`, so an empty timer runs just after it.
        const textId = isFunction ? undefined : call();
        const callback = isFunction ? given : () => {};
        const delay =
          typeof rest[0] === 'number' || typeof rest[0] === 'string' ? Math.max(0, +rest[0] || 0) : 0;
        /** @this {unknown} */
        function run(/** @type {unknown[]} */ ...passed) {
          if (kind !== 'interval') byId.delete(id);
          const { cause } = job;
          finish(job);
          enter(cause);
          return apply(callback, this, passed);
        }
        const id = call([run, ...rest]);
        const job = add(kind, () => `${delay} ${siteOf(callback)}`, delay);
        byId.set(id, job);
        return textId ?? id;
      });
    }
    for (const name of cancellers) {
      wrap(window, name, (call, [given]) => {
        const id = typeof given === 'string' ? +given : given;
        const job = byId.get(id);
        if (job) pending.delete(job);
        byId.delete(id);
        return call();
      });
    }
  }

  trackTimers({ setTimeout: 'timeout', setInterval: 'interval' }, ['clearTimeout', 'clearInterval']);
  trackTimers({ requestAnimationFrame: 'result' }, ['cancelAnimationFrame']);
  trackTimers({ requestIdleCallback: 'result' }, ['cancelIdleCallback']);

  /**
   * Sorts the jobs caused since a time into those that are sure to be worth waiting for, and the
   * rest (loops, long timers, replies that may never come), of which only the next is told.
   * @param {number} since
   * @param {number} shortMs The longest delay that is always waited for.
   */
  function outlook(since, shortMs) {
    const time = now();
    let short = false;
    let looping = false;
    let nextInMs = Infinity;
    for (const { cause, kind, asked, delay, siteLastRan } of pending) {
      if (cause.root < since) continue;
      const loops = cause.repeats || siteLastRan >= Math.max(since, 0);
      // An interval that a document starts while loading is a clock; after an action it may be a debounce.
      const once = kind === 'timeout' || (kind === 'interval' && since >= 0);
      if (!loops && (once ? delay <= shortMs : kind === 'result' && time - asked < shortMs)) short = true;
      else nextInMs = Math.min(nextInMs, Math.max(0, asked + delay - time));
      looping ||= loops;
    }
    return { short, looping, nextInMs };
  }

  return { add, finish, outlook, runCount: () => runCount };
}

/** @typedef {ReturnType<typeof trackJobs>} Jobs */

module.exports = { trackJobs };
