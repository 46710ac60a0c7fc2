// A context as one session sees it: its own tabs and their events, and nothing of a neighbour's.
'use strict';

const { runFor } = require('../shared/calls');
const { overlay, undoLater } = require('./overlay');

/**
 * @typedef {import('playwright-core').BrowserContext} BrowserContext
 * @typedef {import('playwright-core').Page} Page
 * @typedef {Parameters<BrowserContext['route']>} Routing
 *
 * @typedef {object} Terms
 * @property {import('../shared/calls').Owner} owner
 * @property {string} session Its id.
 * @property {boolean} isFirst It sees the tabs that no other session has opened.
 * @property {boolean} isOurs The context was made for it, and closes with the view.
 * @property {boolean} keepsTabs Its tabs stay open when the view closes.
 * @property {boolean} guardsOrigins Upstream has been told to allow or block some.
 */

/** The view raises these itself. */
const OWN_EVENTS = ['page', 'close', 'newListener', 'removeListener'];

/**
 * The tab that an event of a context is about. A service worker has none, and nor has a new tab's first request.
 * @param {any} subject A page, or anything that leads to one.
 * @returns {Page | undefined}
 */
function tabBehind(subject) {
  try {
    return subject.mainFrame ? subject : ((subject.page ? subject : subject.frame()).page() ?? undefined);
  } catch {
    return undefined;
  }
}

/**
 * @param {import('./tab-owners').TabOwners} tabs
 * @param {import('playwright-core').Browser} browser As the session sees it.
 * @param {Terms} terms
 * @returns {BrowserContext}
 */
function viewOfContext(tabs, browser, { owner, session, isFirst, isOurs, keepsTabs, guardsOrigins }) {
  if (tabs.isOffline)
    throw new Error('Another session has taken this browser profile offline. Have it go online, or close it.');
  const real = tabs.context;
  /** @type {Set<() => unknown>} What the session has put on a context that may outlive it. */
  const undoing = new Set();
  /** @type {Set<{url: Routing[0], handler: Routing[1], remove: () => Promise<void>}>} */
  const routes = new Set();
  const isAlone = () => isFirst && tabs.holders.size === 1;

  /** @param {() => Promise<void>} undo */
  function disposable(undo) {
    undoing.add(undo);
    const dispose = async () => void (undoing.delete(undo) && (await undo()));
    return { dispose };
  }

  /** @type {(url?: Routing[0], handler?: Routing[1]) => Promise<void>} */
  async function unroute(url, handler) {
    const matches = [...routes].filter(
      (route) =>
        (url === undefined || String(route.url) === String(url)) && (!handler || route.handler === handler),
    );
    await Promise.all(matches.map(({ remove }) => remove()));
  }

  /** @param {Routing} routing */
  async function route(...[url, handler, options]) {
    /** @type {Routing[1]} */
    const filtered = (intercepted, request) => {
      const page = tabBehind(request);
      // A request with no tab may be anyone's, but a popup must not get round blocked origins.
      const isOwn = isOurs || (page ? tabs.ownerOf(page) === holder : isAlone() || guardsOrigins);
      return isOwn ? runFor({ owner }, () => handler(intercepted, request)) : intercepted.fallback();
    };
    await real.route(url, filtered, options);
    const removal = disposable(() => (routes.delete(entry), real.unroute(url, filtered)));
    const entry = { url, handler, remove: removal.dispose };
    routes.add(entry);
    return removal;
  }

  const goOnline = () => tabs.isOffline && setOffline(false);

  /** @param {boolean} offline */
  function setOffline(offline) {
    if (offline && !isAlone())
      throw new Error(
        'Other sessions share this browser profile, and would go offline too. Use browser_route instead.',
      );
    tabs.isOffline = offline;
    if (offline) undoing.add(goOnline);
    return real.setOffline(offline);
  }

  function onClosed() {
    if (!tabs.holders.has(holder)) return;
    tabs.leave(holder);
    emit('close', view);
    // Nobody waits for these, since a person's busy tab can hold one up for ever.
    for (const undo of undoing) (async () => undo())().catch(() => {});
    undoing.clear();
  }

  async function close() {
    if (!tabs.holders.has(holder)) return;
    // The side channel's own `close` would put a new tab in the place of the last.
    const closeTab = (/** @type {Page} */ page) => Object.getPrototypeOf(page).close.call(page);
    if (isOurs) await real.close();
    else if (!keepsTabs) await Promise.allSettled(tabs.tabsOf(holder).map(closeTab));
    onClosed();
  }

  const [view, events] = overlay(real, {
    browser: () => browser,
    pages: () => tabs.tabsOf(holder),
    newPage: () => tabs.open(holder),
    addInitScript: async (/** @type {Parameters<BrowserContext['addInitScript']>} */ ...given) =>
      disposable(await tabs.addScript(...given)),
    isClosed: () => !tabs.holders.has(holder),
    unrouteAll: () => unroute(),
    close,
    route,
    setOffline,
    unroute,
  });

  /** @type {(name: string, subject: unknown) => void} */
  const emit = (name, subject) =>
    void runFor({ owner }, () => events.listenerCount(name) && events.emit(name, subject));

  /** @type {(emitter: any, name: string, listener: (subject: any) => void) => void} */
  const listen = (emitter, name, listener) => {
    emitter.on(name, listener);
    undoing.add(() => emitter.off(name, listener));
  };

  const heard = new Set(OWN_EVENTS);
  events.on('newListener', (name) => {
    if (heard.has(name) || !tabs.holders.has(holder)) return;
    heard.add(name);
    listen(real, name, (subject) => {
      const page = tabBehind(subject);
      // Every session hears a request with no tab, since it may be a form that opens one of its own.
      if (isOurs || (page ? tabs.ownerOf(page) === holder : isAlone() || name === 'request')) emit(name, subject);
    });
  });
  listen(real, 'close', onClosed);

  /** @type {import('./tab-owners').Holder} */
  const holder = {
    session,
    isFirst,
    gain(page) {
      if (keepsTabs) {
        const undo = undoLater(page);
        undoing.add(undo);
        page.once('close', () => undoing.delete(undo));
      }
      page.context = () => view;
      emit('page', page);
    },
  };
  tabs.join(holder);
  return view;
}

module.exports = { viewOfContext };
