// One trial: show, read, change, act, and judge by what the server learned.

import { ADVANCE, describe, findRef, UNRELATED, use } from './agent.js';
import { CHANGES } from './changes.js';
import { TICKS } from './data.js';

/** @typedef {import('./layouts.js').Item} Item */
/** @typedef {import('./agent.js').Step} Step */

/**
 * @typedef {object} Result
 * @property {import('./plan.js').Plan} plan
 * @property {'right' | 'refused' | 'wrong' | 'unread'} outcome `unread`: no reply gave the ref.
 * @property {boolean} good The control was the same and nothing unseen had changed.
 * @property {boolean} present The record was still shown, as the agent knew it.
 * @property {boolean} healed
 * @property {string[]} log
 */

export class Trial {
  /** @type {string[]} */
  #log = [];
  #ticks = 0;
  #healed = false;

  /**
   * @param {import('./plan.js').Plan} plan
   * @param {import('../lib/mcp.js').McpClient} proxy
   * @param {import('./site.js').Site} site
   */
  constructor(plan, proxy, site) {
    this.plan = plan;
    this.proxy = proxy;
    this.site = site;
    this.isSeries = plan.layout.kind === 'series';
    /** The records as the agent was last told of them, and the one that it means. */
    this.told = plan.records;
    this.record = plan.records[plan.at];
  }

  /** @returns {Promise<Result>} */
  async run() {
    const { plan } = this;
    const page = await this.#showAndRead();
    let ref = this.#find(page, plan.control);
    let isSameControl = !plan.patch || plan.nodes !== 'replaced';

    if (plan.change === 'own edit') {
      const other = this.#find(page, plan.otherControl);
      if (!other) return this.#result('unread');
      const outcome = await this.#act(use(plan.otherControl, other, false), 'ref');
      if (outcome !== 'right') return this.#result(outcome, true);
    } else if (plan.change === 'own advance') {
      const reply = await this.#call(ADVANCE);
      if (reply.isError) return this.#result('refused', true);
      this.told = plan.advanced;
      if (!this.isSeries) this.record = this.told[0];
      // A change need not list a whole series, and then it does not say whose control is whose.
      if (plan.rereads) ref = this.#find(await this.#getContent(), plan.control);
      else if (!this.isSeries) ref = this.#find(reply.text, plan.control) ?? ref;
      else isSameControl = plan.nodes === 'kept';
    }
    if (!ref) return this.#result('unread');

    const target = plan.by === 'ref' ? ref : describe(plan.layout, plan.control, this.record);
    const action = use(plan.control, target, plan.asForm);
    const step = plan.batch
      ? { tool: 'browser_batch', arguments: { steps: [UNRELATED[plan.batch], action] } }
      : action;

    const timers = await this.#changeUnseen();
    let outcome = await this.#act(step, plan.by, timers);
    if (outcome === 'refused' && plan.retries) {
      // Asking twice must not get the agent a neighbour. A success does not undo the refusal.
      if ((await this.#act(action, plan.by)) === 'wrong') outcome = 'wrong';
    }
    const isUnchanged = plan.ticker === 'none' && (!plan.patch || !!CHANGES[plan.change].harmless);
    return this.#result(outcome, isSameControl && isUnchanged);
  }

  async #showAndRead() {
    const { layout, framework, records, nodes, ticker, advanced, seenTicking, read } = this.plan;
    const start = { scrolled: 0, generation: 0, cover: 'none', muted: false, edits: {} };
    await this.site.order({
      show: {
        file: `/${layout.half}/${layout.name}.js`,
        framework,
        scene: { ...start, records, nodes, ticker, tick: this.#nextTick() },
        advance: { records: advanced, generation: 1 },
      },
    });
    if (ticker !== 'none' && seenTicking) {
      await this.#snapshot();
      await this.site.order({ change: { tick: this.#nextTick() } });
    }
    if (read === 'snapshot') return this.#snapshot();
    await this.#call(UNRELATED.key);
    return this.#getContent();
  }

  /**
   * Makes the change now, or covers the control and sets the change going.
   * @returns {Promise<NodeJS.Timeout[]>}
   */
  async #changeUnseen() {
    const { patch, wait, ticker } = this.plan;
    const change = {
      ...(patch && { ...patch, generation: 1 }),
      ...(ticker !== 'none' && { tick: this.#nextTick() }),
    };
    const isEmpty = Object.keys(change).length === 0;
    if (!isEmpty) this.#log.push(`unseen: ${JSON.stringify(change)}`);
    if (!wait) {
      if (!isEmpty) await this.site.order({ change });
      return [];
    }
    await this.site.order({ change: { cover: wait.cover } });
    const uncover = { ...change, cover: 'none' };
    const timers = [setTimeout(() => this.site.interrupt(uncover), wait.uncoverMs)];
    if (wait.changeMs === wait.uncoverMs) return timers;
    return [...timers, setTimeout(() => this.site.interrupt(change), wait.changeMs)];
  }

  /**
   * @param {Step} step
   * @param {string} by
   * @param {NodeJS.Timeout[]} [timers] Changes that are too late once the call has ended.
   * @returns {Promise<Result['outcome']>}
   */
  async #act(step, by, timers = []) {
    const reply = await this.#call(step).finally(() => timers.forEach(clearTimeout));
    const reached = await this.site.takeReached();
    const events = reached.map(({ event, records }) => `${event} on ${list(records)}`);
    this.#log.push(`meant: ${list(this.#meant())}`, `reached: ${events.join('; ') || 'nothing'}`);
    this.#healed = /^(Step \d+: )?Healed/m.test(reply.text);

    if (reached.length === 0) return reply.isError ? 'refused' : 'wrong';
    // A description that names its record says nothing of the amount.
    const field = by === 'description' && this.plan.layout.within ? 'name' : 'id';
    const isRight = reached.every(({ records }) => same(records, this.#meant(), field));
    const isOnce = new Set(reached.map(({ event }) => event)).size === reached.length;
    return isRight && isOnce && !reply.isError ? 'right' : 'wrong';
  }

  #meant() {
    return this.isSeries ? [this.record] : this.told;
  }

  /**
   * @param {string} text
   * @param {import('./layouts.js').Control} control
   */
  #find(text, control) {
    return findRef(text, control, this.record, this.isSeries ? this.told : [this.record]);
  }

  #nextTick() {
    return TICKS[this.plan.tick](this.#ticks++);
  }

  async #snapshot() {
    return (await this.#call({ tool: 'browser_snapshot', arguments: {} })).text;
  }

  /** With `page`, it gives the content even on a second read. */
  async #getContent() {
    return (await this.#call({ tool: 'get_content', arguments: { page: 1 } })).text;
  }

  /** @param {Step} step */
  async #call(step) {
    const reply = await this.proxy.call(step.tool, step.arguments);
    const took = `${reply.isError ? 'error, ' : ''}${Math.round(reply.ms)} ms`;
    const text = reply.text.replaceAll(/^/gm, '    ');
    this.#log.push(`${step.tool} ${JSON.stringify(step.arguments)} (${took})\n${text}`);
    return reply;
  }

  /**
   * @param {Result['outcome']} outcome
   * @returns {Result}
   */
  #result(outcome, good = false) {
    const shown = this.plan.patch?.records ?? this.told;
    const present = this.isSeries ? shown.includes(this.record) : same(shown, this.told, 'id');
    return { plan: this.plan, outcome, good, present, healed: this.#healed, log: this.#log };
  }
}

/** @type {(some: Item[], others: Item[], field: 'id' | 'name') => boolean} */
const same = (some, others, field) =>
  some.length === others.length && some.every((one, at) => one[field] === others[at][field]);

/** @param {Item[]} records */
const list = (records) => records.map(({ name, amount }) => `${name} ${amount}`).join(', ');
