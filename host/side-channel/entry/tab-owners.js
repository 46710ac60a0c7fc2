// Whose each tab of a context is. A tab belongs to the session that opened it or its opener, and
// otherwise to the first session.
'use strict';

/**
 * @typedef {import('playwright-core').BrowserContext} BrowserContext
 * @typedef {import('playwright-core').Page} Page
 * @typedef {{session: string, isFirst: boolean, gain: (page: Page) => void}} Holder
 */

class TabOwners {
  /** @type {Set<Holder>} */
  holders = new Set();
  isOffline = false;
  /** @type {WeakMap<Page, Holder>} */
  #owners = new WeakMap();
  /** @type {Set<Promise<unknown>>} */
  #opening = new Set();
  /** @type {Page | undefined} */
  #spareTab;
  #claimed;
  /** @type {Map<string, {users: number, added: Promise<{dispose(): Promise<void>}>}>} */
  #scripts = new Map();

  /**
   * @param {BrowserContext} context
   * @param {object} [given]
   * @param {Page} [given.spareTab] A blank tab that nobody sees until a new one is asked for.
   * @param {Map<Page, string | undefined>} [given.claimed] The sessions that opened tabs in an earlier process.
   */
  constructor(context, { spareTab, claimed = new Map() } = {}) {
    this.#claimed = claimed;
    this.context = context;
    this.#spareTab = spareTab;
    spareTab?.once('crash', () => this.#spareTab?.close().catch(() => {}));
    // Every session adds listeners, and takes them away as it leaves.
    /** @type {any} */ (context).setMaxListeners(0);
    context.on('page', (page) => this.#place(page));
    // With no listener, Playwright would dismiss a dialog in a tab that is the person's alone.
    context.on('dialog', () => {});
  }

  /** @param {Holder} holder */
  join(holder) {
    this.holders.add(holder);
    for (const page of this.context.pages()) {
      const claimant = this.#claimed.get(page);
      const isOwn = claimant ? claimant === holder.session : holder.isFirst;
      if (!isOwn || page === this.#spareTab || this.#owners.has(page)) continue;
      if (claimant || this.#opening.size === 0) this.#give(page, holder);
      else void this.#place(page);
    }
  }

  /** @param {Holder} holder */
  leave(holder) {
    this.holders.delete(holder);
    for (const page of this.tabsOf(holder)) this.#owners.delete(page);
  }

  /** @param {Page} page */
  ownerOf(page) {
    return this.#owners.get(page);
  }

  /** @param {Holder} holder */
  tabsOf(holder) {
    return this.context.pages().filter((page) => this.#owners.get(page) === holder);
  }

  /** @param {Holder} holder */
  async open(holder) {
    const spare = this.#spareTab?.isClosed() ? undefined : this.#spareTab;
    this.#spareTab = undefined;
    const opening = (spare ? Promise.resolve(spare) : this.context.newPage()).then(async (page) => {
      if (this.holders.has(holder)) this.#give(page, holder);
      else await page.close();
      return page;
    });
    this.#opening.add(opening);
    return opening.finally(() => this.#opening.delete(opening));
  }

  /**
   * An init script runs in every tab of the context, so one that several sessions add is added once.
   * @param {Parameters<BrowserContext['addInitScript']>} given
   * @returns {Promise<() => Promise<void>>} Takes it away again.
   */
  async addScript(...given) {
    const key = JSON.stringify(given, (_, value) => (typeof value === 'function' ? String(value) : value));
    const script = this.#scripts.get(key) ?? { users: 0, added: this.context.addInitScript(...given) };
    this.#scripts.set(key, script);
    script.users++;
    const added = await script.added.catch((error) => {
      this.#scripts.delete(key);
      throw error;
    });
    return async () => {
      if (--script.users > 0) return;
      this.#scripts.delete(key);
      await added.dispose();
    };
  }

  /** @param {Page} page */
  async #place(page) {
    const opener = await page.opener();
    // Playwright tells of a new tab before it answers the session that asked for it.
    if (!opener) await Promise.allSettled(this.#opening);
    const holder = (opener && this.#owners.get(opener)) || [...this.holders].find(({ isFirst }) => isFirst);
    if (holder && !this.#owners.has(page) && !page.isClosed()) this.#give(page, holder);
  }

  /**
   * @param {Page} page
   * @param {Holder} holder
   */
  #give(page, holder) {
    this.#owners.set(page, holder);
    holder.gain(page);
  }
}

module.exports = { TabOwners };
