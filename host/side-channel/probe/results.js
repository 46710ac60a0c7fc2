// Runs in the page, so it may use nothing outside its one function.
'use strict';

/**
 * Puts everything but timers on the list of jobs: requests, storage, files, sockets and workers.
 * @param {import('./causes').Causes} causes
 * @param {import('./jobs').Jobs} jobs
 * @param {(cause: import('./causes').Cause) => void} stir Hears of work that is too brief to list.
 */
function trackResults({ assign, current, enter, now, posted, wrap, wrapClass }, jobs, stir) {
  const MAX_REQUESTS = 300;
  /** A request from just before an action can be reported by Playwright just after its start. */
  const REPORTING_DELAY_MS = 2000;

  /** Methods that return a promise, by interface. */
  const PROMISING = {
    Blob: 'arrayBuffer bytes text',
    Cache: 'add addAll delete keys match matchAll put',
    CacheStorage: 'delete has keys match open',
    Clipboard: 'read readText write writeText',
    HTMLImageElement: 'decode',
    ReadableStreamDefaultReader: 'read',
    Response: 'arrayBuffer blob bytes formData json text',
    Scheduler: 'postTask',
    SubtleCrypto: 'decrypt deriveBits deriveKey digest encrypt generateKey importKey sign verify',
  };

  const { apply } = Reflect;
  const { then } = Promise.prototype;
  const { addEventListener, removeEventListener } = EventTarget.prototype;
  const NativeUrl = URL;
  /** @type {(name: string) => any} */
  const prototypeOf = (name) => Reflect.get(window, name)?.prototype;

  /** @typedef {{url: string, job: import('./jobs').Job, response?: WeakRef<Response>}} Sent */
  /** @type {Sent[]} */
  const requests = [];

  /**
   * The page gets a derived promise, so that a rejection that it ignores is still reported.
   * @param {Promise<unknown>} promise
   * @param {import('./jobs').Job} job
   * @param {(value: any) => void} [onValue]
   */
  function untilSettled(promise, job, onValue) {
    const resume = () => {
      jobs.finish(job);
      enter(job.cause);
    };
    return apply(then, promise, [
      (/** @type {unknown} */ value) => {
        resume();
        onValue?.(value);
        return value;
      },
      (/** @type {unknown} */ error) => {
        resume();
        throw error;
      },
    ]);
  }

  /**
   * @param {EventTarget} target
   * @param {string[]} endings
   * @param {import('./jobs').Job} job
   */
  function untilEvent(target, endings, job) {
    assign(target, job.cause);
    const end = () => {
      jobs.finish(job);
      for (const type of endings) apply(removeEventListener, target, [type, end]);
    };
    for (const type of endings) apply(addEventListener, target, [type, end]);
  }

  /**
   * @param {unknown} address
   * @returns {Sent}
   */
  function noteRequest(address) {
    let url = '';
    try {
      const text =
        address instanceof Request ? address.url : address instanceof NativeUrl ? address.href : address;
      if (typeof text === 'string') url = new NativeUrl(text, document.baseURI).href.split('#')[0];
    } catch {
      // The request itself fails on this address, in the usual way.
    }
    const sent = { url, job: jobs.add('result', () => url.slice(0, 200).replace(/\d+/g, '')) };
    if (requests.push(sent) > MAX_REQUESTS) requests.shift();
    return sent;
  }

  wrap(window, 'fetch', (call, [address]) => {
    const promise = call();
    const sent = noteRequest(address);
    return untilSettled(promise, sent.job, (response) => (sent.response = new WeakRef(response)));
  });

  /** @type {WeakMap<object, unknown>} */
  const addresses = new WeakMap();
  wrap(prototypeOf('XMLHttpRequest'), 'open', (call, [, address], request) => {
    call();
    addresses.set(request, address);
  });
  wrap(prototypeOf('XMLHttpRequest'), 'send', (call, _args, request) => {
    call();
    // A synchronous request is already over.
    if (request.readyState !== request.DONE)
      untilEvent(request, ['loadend'], noteRequest(addresses.get(request)).job);
  });

  for (const [owner, names] of Object.entries(PROMISING)) {
    for (const name of names.split(' ')) {
      wrap(prototypeOf(owner), name, (call) =>
        untilSettled(
          call(),
          jobs.add('result', () => owner + name),
        ),
      );
    }
  }

  /** @type {[string, string, string[]][]} Methods whose result, or else whose receiver, fires an event at the end. */
  const EVENTFUL = [
    ['FileReader', 'readAsArrayBuffer readAsBinaryString readAsDataURL readAsText', ['loadend']],
    ['IDBDatabase', 'transaction', ['complete', 'abort']],
    ['IDBFactory', 'open deleteDatabase', ['success', 'error', 'blocked']],
  ];
  for (const [owner, names, endings] of EVENTFUL) {
    for (const name of names.split(' ')) {
      wrap(prototypeOf(owner), name, (call, _args, self) => {
        const result = call();
        untilEvent(
          result ?? self,
          endings,
          jobs.add('result', () => owner),
        );
        return result;
      });
    }
  }

  /** @type {WeakMap<object, {job: import('./jobs').Job, asked: number, heard: number}>} */
  const peers = new WeakMap();

  /**
   * A message ends the wait for a reply only if the peer has so far said one thing to each question.
   * @param {EventTarget} target
   */
  function awaitReply(target) {
    const known = peers.get(target);
    if (known) jobs.finish(known.job);
    const job = jobs.add('reply', () => 'message');
    assign(target, job.cause);
    if (known) return void Object.assign(known, { job, asked: known.asked + 1 });
    const peer = { job, asked: 1, heard: 0 };
    peers.set(target, peer);
    const onMessage = () => {
      if (++peer.heard === peer.asked && peer.asked > 1) jobs.finish(peer.job);
    };
    apply(addEventListener, target, ['message', onMessage]);
  }
  for (const [owner, name] of [
    ['WebSocket', 'send'],
    ['Worker', 'postMessage'],
  ]) {
    wrap(prototypeOf(owner), name, (call, _args, self) => {
      call();
      awaitReply(self);
    });
  }

  wrapClass('SharedWorker', (worker, [address]) => {
    // Playwright reports the request for its script, but never the end of it.
    const { job } = noteRequest(address);
    job.cause = { root: -Infinity, repeats: false };
    jobs.finish(job);
    awaitReply(worker.port);
  });

  /** The newest cause of a channel being opened. Playwright may tell of one only after a frame. */
  let channelOpenedBy = -Infinity;
  for (const name of ['EventSource', 'WebSocket', 'Worker']) {
    wrapClass(name, () => (channelOpenedBy = Math.max(channelOpenedBy, current().root)));
  }

  wrap(prototypeOf('MessagePort'), 'postMessage', (call, _args, port) => {
    call();
    if (peers.has(port)) return awaitReply(port);
    const cause = current();
    posted(cause);
    stir(cause);
  });

  /**
   * The addresses that are not worth waiting for, since Playwright sees requests but not their causes.
   * @param {number} since
   * @param {number} windowMs How much longer the requests of a new loop still count.
   */
  function ignorable(since, windowMs) {
    const windowEnd = now() + windowMs;
    const recent = requests.filter(
      ({ url, job }) => job.asked >= since - REPORTING_DELAY_MS && url.startsWith('http'),
    );
    const background = new Set(recent.map(({ url }) => url));
    const unread = new Set(background);
    for (const { url, job, response } of recent) {
      if (job.cause.root < since || (job.cause.repeats && job.asked > windowEnd)) continue;
      background.delete(url);
      // A body that nobody reads may never be reported as finished.
      if (!response || response.deref()?.bodyUsed !== false) unread.delete(url);
    }
    return { background: [...background], unread: [...unread].filter((url) => !background.has(url)) };
  }

  return { ignorable, openedChannel: (/** @type {number} */ since) => channelOpenedBy >= since };
}

module.exports = { trackResults };
