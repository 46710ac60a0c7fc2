// An agent that signs in and orders, while the processes under it are killed.

import { setTimeout as sleep } from 'node:timers/promises';

import { newHome, startProxy } from '../lib/servers.js';
import { Neighbour } from './neighbour.js';
import { Person } from './person.js';
import { family, reaped, signal, survivors, VICTIMS, victimsBeside } from './processes.js';
import { LARGE_VALUE, loginShown, storedLoginShown } from './shop.js';

/** A browser of the proxy's own, the same with 5 MB of storage, and a person's. */
export const SETUPS = ['own', 'large', 'shared'];

/** A kill comes at most this long after the work begins. */
const MAX_DELAY_MS = 1500;

/** A kill can fall on the first look as well, if it was sent before the death was noticed. */
const MAX_LOOKS = 3;

export class Trial {
  home = newHome();
  /** @type {Set<string>} Every `ref_id` that a reply has shown. */
  refIds = new Set();
  /** @type {import('./processes.js').Process[]} Every process seen so far. */
  processes = [];
  /** @type {number[]} For each login, how long after its reply it was known to be saved. */
  windows = [];
  /** @type {number[]} For each login lost before it was saved, how long after its reply the kill came. */
  lostAfter = [];
  checkpointedLoginsLost = 0;
  storageLost = 0;
  pagesNotShown = 0;
  timeouts = 0;
  killsInFlight = 0;
  /** @type {Set<number>} */
  leftBehind = new Set();
  /** @type {Person | undefined} */
  person;
  /** @type {Neighbour | undefined} */
  neighbour;

  #setup;
  #shop;
  #random;
  /** @type {import('../lib/mcp.js').McpClient | undefined} */
  #proxy;
  #session = '';
  /** The newest login that was answered, and when. */
  #answered = { login: 0, at: 0 };
  /** The newest login that is known to be in a checkpoint. */
  #checkpointed = 0;
  #killed = false;
  #inFlight = false;
  /** What the proxy has said since the last kill. */
  #told = '';
  /** The reply that brought the page back. */
  #shown = '';

  /**
   * @param {string} setup
   * @param {import('./shop.js').Shop} shop
   * @param {() => number} random
   */
  constructor(setup, shop, random) {
    this.#setup = setup;
    this.#shop = shop;
    this.#random = random;
  }

  get proxy() {
    if (!this.#proxy) throw new Error('the trial has not started');
    return this.#proxy;
  }

  async start() {
    if (this.#setup === 'shared') this.person = await Person.start(this.#shop.origin);
    await this.#startProxy();
    const { text } = await this.proxy.mustCall('create_new_session');
    this.#session = /^session_id: (\S+)/m.exec(text)?.[1] ?? '';
    if (this.person) await this.proxy.mustCall('browser_tabs', { action: 'new' });
    await this.proxy.mustCall('browser_navigate', { url: this.#shop.origin });
    if (this.#setup === 'large') {
      // A clean exit is what proves that a slow read has reached a checkpoint.
      await this.proxy.mustCall('browser_evaluate', { function: LARGE_VALUE.store });
      await this.proxy.close();
      await this.#startProxy();
      await this.proxy.mustCall('resume_session', { session_id: this.#session });
    }
    if (!this.person) this.neighbour = new Neighbour();
    await this.#beside((neighbour) => neighbour.start(this.proxy));
    await this.#signIn();
  }

  /** @param {(neighbour: Neighbour) => Promise<void>} work */
  async #beside(work) {
    if (!this.neighbour) return;
    await work(this.neighbour);
    await this.#call('resume_session', { session_id: this.#session });
  }

  async #startProxy() {
    const flags = this.person ? ['--cdp-endpoint', this.person.endpoint] : [];
    // More kills can fall in one minute than the proxy would put up with. Its growing delays still apply.
    const env = { PWPROXY_MAX_RESTART_ATTEMPTS: '100' };
    this.#proxy = await startProxy({ home: this.home, flags, env });
  }

  /**
   * Works until a random moment, kills, and looks until the page is back.
   * @param {string} victim
   * @returns {Promise<number>} The time from the kill to the page.
   */
  async round(victim) {
    const delay = this.#random() * MAX_DELAY_MS;
    // A fixed number of draws keeps later rounds the same however many steps this one fits in.
    const steps = Array.from({ length: 32 }, this.#random);
    this.#killed = false;
    const work = this.#work(steps);
    await sleep(delay);

    const before = await family(this.proxy.pid);
    const doomed = this.person
      ? victimsBeside(victim, before, await family(this.person.pid))
      : VICTIMS[victim](before);
    if (doomed.length === 0) throw new Error(`the proxy has no ${victim} to kill`);
    this.processes.push(...before);
    this.#killed = true;
    this.#told = '';
    this.killsInFlight += Number(this.#inFlight);
    const killedAt = performance.now();
    for (const { pid } of doomed) signal(pid, 'SIGKILL');
    await work;
    // Until Chromium knows that its spare renderer is dead, it hands that to a new tab, which never loads.
    if (this.person && victim === 'renderer') await reaped(doomed);
    await this.person?.signIn();

    const login = await this.#recover(victim);
    const elapsed = performance.now() - killedAt;
    this.#judge(login, killedAt);
    if (login !== undefined) await this.#judgeStorage();
    await this.person?.check(victim === 'renderer');
    await this.#beside((neighbour) => neighbour.check(this.proxy));
    // Whatever a killed process had started must end with it.
    for (const { pid } of await survivors(under(doomed[0], before))) this.leftBehind.add(pid);
    return elapsed;
  }

  /** Asks for every reply that was acknowledged, stops the proxy, and counts what it left. */
  async finish() {
    let lost = 0;
    for (const id of [...this.refIds]) {
      lost += Number((await this.proxy.call('get_content', { ref_id: id, page: 1 })).isError);
    }
    this.processes.push(...(await family(this.proxy.pid)));
    await this.proxy.close();
    await this.person?.stop();
    for (const { pid } of await survivors(this.processes)) this.leftBehind.add(pid);
    return lost;
  }

  /** @param {number[]} steps */
  async #work(steps) {
    for (let at = 0; !this.#killed; at++) {
      const step = steps[at % steps.length];
      if (step < 0.4) await this.#signIn();
      else await this.#click(step < 0.7 ? '#order' : '#quick-order');
    }
  }

  /** The next call waits for the checkpoint, so its reply proves that the login is in one. */
  async #signIn() {
    if (!(await this.#click('#login')) || this.#killed) return;
    const answered = { login: this.#shop.logins, at: performance.now() };
    this.#answered = answered;
    if (!(await this.#call('browser_tabs', { action: 'list' })) || this.#killed) return;
    this.windows.push(performance.now() - answered.at);
    this.#checkpointed = answered.login;
  }

  /** @param {string} target */
  #click(target) {
    this.#shop.expectAction();
    return this.#call('browser_click', { target });
  }

  /**
   * @param {string} tool
   * @param {object} [args]
   * @returns {Promise<string | undefined>} The text of a reply that is not an error.
   */
  async #call(tool, args) {
    this.#inFlight = true;
    const reply = await this.proxy.call(tool, args).catch(() => undefined);
    this.#inFlight = false;
    const id = /^ref_id: (\S+)/m.exec(reply?.text ?? '')?.[1];
    if (id) this.refIds.add(id);
    if (reply?.text.includes('MCP_TIMEOUT_SECONDS')) this.timeouts++;
    this.#told += `${reply?.text ?? ''}\n`;
    return reply?.isError === false ? reply.text : undefined;
  }

  /**
   * @param {string} victim
   * @returns {Promise<number | undefined>} The login that the page shows.
   */
  async #recover(victim) {
    if (victim === 'proxy') await this.#startProxy();
    for (let look = 0; look < MAX_LOOKS; look++) {
      const resumes = victim === 'proxy' && look === 0;
      const reply = resumes
        ? this.#call('resume_session', { session_id: this.#session })
        : this.#call('browser_snapshot');
      this.#shown = (await reply) ?? '';
      const login = loginShown(this.#shown);
      if (login !== undefined && this.#told.includes(this.#expectedReport(victim))) return login;
    }
    return undefined;
  }

  /**
   * A person's browser still has the agent's tab, unless that has crashed.
   * @param {string} victim
   */
  #expectedReport(victim) {
    return this.person && victim !== 'renderer' ? 'still open' : 'Restored';
  }

  /** The large value must be whole. A login in storage must not be older, unless the reply said so. */
  async #judgeStorage() {
    if (this.person) return;
    const isOlder = storedLoginShown(this.#shown) < this.#checkpointed;
    this.storageLost += Number(isOlder && !this.#told.includes('Not restored: the latest changes'));
    if (this.#setup !== 'large') return;
    const checked = await this.#call('browser_evaluate', { function: LARGE_VALUE.check });
    this.storageLost += Number(!checked?.includes('intact'));
  }

  /**
   * @param {number | undefined} login
   * @param {number} killedAt
   */
  #judge(login, killedAt) {
    if (login === undefined) {
      this.pagesNotShown++;
      console.error(`The page did not come back, or not with a report:\n${this.#told}`);
      return;
    }
    if (login < this.#checkpointed) this.checkpointedLoginsLost++;
    else if (login < this.#answered.login) this.lostAfter.push(killedAt - this.#answered.at);
    this.#answered = { login: 0, at: 0 };
  }
}

/**
 * @param {import('./processes.js').Process} root
 * @param {import('./processes.js').Process[]} all Parents first.
 */
function under(root, all) {
  const pids = new Set([root.pid]);
  return all.filter(({ pid, parent }) => pids.has(parent) && pids.add(pid));
}
