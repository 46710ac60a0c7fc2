// Which session, and which of its calls, the running code works for.
'use strict';

const { AsyncLocalStorage } = require('node:async_hooks');

/**
 * @typedef {object} Call
 * @property {string} tool
 * @property {string[]} skip The chores that plugins have taken over.
 *
 * @typedef {{onStrayError?: (reason: unknown) => void}} Owner
 * @typedef {{owner: Owner, call?: Call}} Work
 */

/** @type {AsyncLocalStorage<Work | undefined>} */
const storage = new AsyncLocalStorage();

/**
 * Runs `task`, and all that it awaits, on behalf of a session. That holds after the call is cancelled too.
 * @template T
 * @param {Work | undefined} work Undefined for work that all sessions share.
 * @param {() => T} task
 */
function runFor(work, task) {
  return storage.run(work, task);
}

/** The call whose work this is, if any. */
function currentCall() {
  return storage.getStore()?.call;
}

/**
 * Upstream puts every unhandled error of the process in its next reply. Its listener is therefore taken
 * off the process as soon as it is added, and is told only of errors from its own session's work.
 * @param {() => Owner[]} owners
 * @param {import('node:events').EventEmitter} source
 */
function routeStrayErrors(owners, source = process) {
  const route = (/** @type {unknown} */ reason) => {
    const all = owners();
    const owner = storage.getStore()?.owner ?? (all.length === 1 ? all[0] : undefined);
    if (owner?.onStrayError) owner.onStrayError(reason);
    else console.error('An error that belongs to no session:', reason);
  };
  source.on('unhandledRejection', route).on('uncaughtException', route);
  source.on('newListener', (event, listener) => {
    const owner = storage.getStore()?.owner;
    if (event !== 'unhandledRejection' || !owner) return;
    owner.onStrayError = listener;
    queueMicrotask(() => source.off(event, listener));
  });
}

module.exports = { currentCall, routeStrayErrors, runFor };
