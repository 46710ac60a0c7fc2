// A second session in the same browser. Every kill reaches it too, and it must get its own login back.

import { serveLogins } from '../lib/logins.js';

/** A kill can fall on the first look as well, if it was sent before the death was noticed. */
const MAX_LOOKS = 3;

/** @typedef {import('../lib/mcp.js').McpClient} Proxy */

export class Neighbour {
  /** How often it came back without its login, or without being told. */
  failures = 0;
  #session = '';

  /**
   * It is the proxy's current session afterwards.
   * @param {Proxy} proxy
   */
  async start(proxy) {
    const { text } = await proxy.mustCall('create_new_session');
    this.#session = /^session_id: (\S+)/m.exec(text)?.[1] ?? '';
    const origin = await serveLogins();
    await proxy.mustCall('browser_navigate', { url: `${origin}/login?neighbour` });
    // Loading the first page again would sign in again, and hide a loss.
    await proxy.mustCall('browser_navigate', { url: `${origin}/home` });
    await proxy.mustCall('browser_tabs', { action: 'list' });
  }

  /**
   * The same goes for this.
   * @param {Proxy} proxy
   */
  async check(proxy) {
    let told = '';
    for (let look = 0; look < MAX_LOOKS; look++) {
      told += (await proxy.call('resume_session', { session_id: this.#session })).text;
      if (['Restored', 'Cookie neighbour', 'Storage neighbour'].every((it) => told.includes(it))) return;
    }
    this.failures++;
    console.error(`The neighbour did not get its page back, or not with a report:\n${told}`);
  }
}
