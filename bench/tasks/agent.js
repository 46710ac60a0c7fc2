// The scripted agent. It knows only the replies that it was charged for.

import { setTimeout as sleep } from 'node:timers/promises';

import { isShown, withoutBullets } from './reading.js';

const EARLY_LOOK_RETRIES = 5;
const EARLY_LOOK_PAUSE_MS = 100;

/**
 * An action. `loads` says that a new page follows, so that what was read before is void.
 * @typedef {{loads?: boolean} & (
 *   | {action: 'navigate', url: string}
 *   | {action: 'click', ref: string}
 *   | {action: 'type', ref: string, text: string, submit?: boolean}
 *   | {action: 'press', key: string}
 *   | {action: 'wait', text: string}
 *   | {action: 'fill', fields: {ref: string, name: string, text: string}[]}
 * )} Step
 */

/**
 * How to look for something that no reply has shown.
 * @typedef {object} Search
 * @property {RegExp} pattern
 * @property {number} [linesBefore] Context, for a tool whose hits have none.
 * @property {RegExp} [passage] The last line of a hit whose surroundings may have to be opened too.
 * @property {boolean} [inConsole] Among console errors and failed requests, not on the page.
 */

/** @typedef {{name: string, args: any}} Call */
/** @typedef {import('../lib/mcp.js').Reply} Reply */

/**
 * One way of using one tool.
 * @typedef {object} Driver
 * @property {string} toolList What a model must be sent in order to use it.
 * @property {string} instructions
 * @property {(steps: Step[]) => Call[]} callsFor
 * @property {(search: Search) => ((lastReply: string) => Call | undefined)[]} looksFor
 *   Ever wider looks, made until one shows what is needed.
 * @property {(call: Call) => Promise<Reply>} send
 * @property {(expression: string) => Promise<string>} evaluate For checking outcomes, never the agent.
 * @property {() => Promise<void>} close
 * @property {() => Promise<void>} [beforeTask]
 * @property {boolean} [actionsLook] An action's reply shows the page.
 * @property {boolean} [bullets] A `-` before a line is a bullet, and does not say that it is gone.
 * @property {boolean} [earlyLooksAreFree] A look that came before the page was ready is made again,
 *   and only the last is charged.
 */

/** @typedef {{kind: 'action' | 'look', call: Call, text: string, isError: boolean, ms: number}} Turn */

export class Agent {
  /** Everything charged, in order. @type {Turn[]} */
  turns = [];
  /** The replies since this page was loaded. @type {string[]} */
  #memory = [];
  #driver;

  /** @param {Driver} driver */
  constructor(driver) {
    this.#driver = driver;
  }

  /**
   * Takes steps that need no reading in between, so a driver may make one call of them.
   * @param {Step[]} steps
   */
  async act(...steps) {
    const calls = this.#driver.callsFor(steps);
    for (const call of calls) {
      if (call === calls.at(-1) && steps.some((step) => step.loads)) this.#memory = [];
      await this.call(call);
    }
  }

  /** @param {Call} call An action. */
  async call(call) {
    await this.#send('action', call);
  }

  /**
   * Waits for a text, which is a call, unless the replies have shown it already. A wait that runs
   * out counts as an early look.
   * @param {string} text
   */
  async waitFor(text) {
    if (isShown(this.#memory.join('\n'), text)) return;
    for (let left = this.#driver.earlyLooksAreFree ? EARLY_LOOK_RETRIES : 0; ; left--) {
      try {
        return await this.act({ action: 'wait', text });
      } catch (error) {
        if (left === 0) throw error;
        this.turns.pop();
      }
    }
  }

  /**
   * Reads something from the replies so far, or else searches for it.
   * @template T
   * @param {string} what
   * @param {(text: string) => T | undefined} read
   * @param {Search} search
   * @returns {Promise<T>}
   */
  async need(what, read, search) {
    const retries = this.#driver.earlyLooksAreFree ? EARLY_LOOK_RETRIES : 0;
    const [turnsBefore, memoryBefore] = [this.turns.length, this.#memory.length];
    let found = this.#recall(read) ?? (await this.#look(read, search));
    for (let retry = 0; found === undefined && retry < retries; retry++) {
      const lostMs = this.turns.splice(turnsBefore).reduce((ms, turn) => ms + turn.ms, 0);
      this.#memory.length = memoryBefore;
      await sleep(EARLY_LOOK_PAUSE_MS << retry);
      found = await this.#look(read, search);
      this.turns[turnsBefore].ms += lostMs;
    }
    if (found === undefined) throw new Error(`no reply showed ${what}`);
    return found;
  }

  /**
   * @template T
   * @param {(text: string) => T | undefined} read
   * @param {Search} search
   */
  async #look(read, search) {
    for (const look of this.#driver.looksFor(search)) {
      const call = look(this.#memory.at(-1) ?? '');
      if (!call) continue;
      await this.#send('look', call, String(search.pattern));
      const found = this.#recall(read);
      if (found !== undefined) return found;
    }
    return undefined;
  }

  /**
   * Reads the latest reply, then the latest two, and so on, so that newer text wins.
   * @template T
   * @param {(text: string) => T | undefined} read
   */
  #recall(read) {
    for (let count = 1; count <= this.#memory.length; count++) {
      const found = read(this.#memory.slice(-count).join('\n'));
      if (found !== undefined) return found;
    }
    return undefined;
  }

  /**
   * @param {Turn['kind']} kind
   * @param {Call} call
   * @param {string} [query] A reply that repeats it is no evidence of what the page holds.
   */
  async #send(kind, call, query) {
    const { text, isError, ms } = await this.#driver.send(call);
    this.turns.push({ kind, call, text, isError, ms });
    if (isError) throw new Error(`${call.name} ${JSON.stringify(call.args)} failed: ${text}`);
    const evidence = query ? text.replaceAll(query, '') : text;
    this.#memory.push(this.#driver.bullets ? withoutBullets(evidence) : evidence);
  }
}
