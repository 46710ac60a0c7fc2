// One session's socket. It carries that session's MCP messages and its side channel, in one order.
'use strict';

const adapter = require('../adapter');
const { Enforcer } = require('../network');
const { withoutProxy } = require('../network/launch');
const { runFor } = require('../shared/calls');
const { encode, lineReader } = require('./lines');
const { Visit } = require('./visit');

/**
 * @typedef {object} Opening What the host says first.
 * @property {string} session Its id.
 * @property {import('./tab-claims').Claims} claims
 * @property {string[]} flags Playwright MCP's command line for this session.
 * @property {object} [browser] Goes over `browser` in the config that the flags make.
 * @property {boolean} borrowed Whether the browser's own context is somebody's.
 * @property {boolean} warm Whether to have a browser and a context ready before they are asked for.
 * @property {number} keep_ms How long a browser that nobody uses is kept running.
 * @property {number} close_ms How long a context may take to close.
 */

const INIT_PAGE = require.resolve('./init-page');

class Connection {
  /** @type {((reason: unknown) => void) | undefined} Set by `routeStrayErrors`. */
  onStrayError;

  /** @type {import('../adapter').Transport} */
  #transport = {
    start: async () => {},
    send: (message) => this.#send(message),
    close: async () => this.#transport.onclose?.(),
  };

  /** @type {Promise<Visit> | undefined} */
  #starting;
  /** @type {Visit | undefined} */
  #visit;
  /** @type {import('../shared/calls').Call} */
  #latestCall = { tool: '', skip: [] };
  #isFirst = false;
  /** @type {Promise<void> | undefined} */
  #ending;
  /** @type {{id: unknown, answered: Promise<void>, onAnswered: () => void} | undefined} The latest call, until then. */
  #unanswered;
  /** Upstream's `--idle-timeout`. */
  #idleMs = 0;
  /** @type {NodeJS.Timeout | undefined} */
  #idleTimer;

  #socket;
  #upstream;
  #sharedBrowser;
  /** Network rules bind a whole browser, so a session that has any gets one to itself. */
  #guardedBrowser;
  #connections;
  #enforcer = new Enforcer((item) => this.tell('network', { item }));

  /**
   * @param {import('node:stream').Duplex} socket
   * @param {import('../adapter').Upstream} upstream
   * @param {import('./browser').SharedBrowser} browser
   * @param {Set<Connection>} connections All that this process serves.
   */
  constructor(socket, upstream, browser, connections) {
    this.#connections = connections;
    this.#socket = socket;
    this.#upstream = upstream;
    this.#sharedBrowser = browser;
    this.#guardedBrowser = browser.another(this.#enforcer.around(upstream));
    const receive = (/** @type {string} */ line) => runFor({ owner: this }, () => this.#receive(JSON.parse(line)));
    socket.on('data', lineReader(receive));
    // A socket that fails also closes.
    socket.on('error', () => {}).once('close', () => this.end());
  }

  get #browser() {
    return this.#enforcer.hasRules ? this.#guardedBrowser : this.#sharedBrowser;
  }

  /** @param {import('./browser').Wishes} wishes */
  #underRules(wishes) {
    return this.#enforcer.hasRules ? { ...wishes, config: withoutProxy(wishes.config) } : wishes;
  }

  /**
   * Sends a line of the side channel.
   * @param {string} kind
   * @param {object} [fields]
   */
  tell(kind, fields) {
    this.#write({ pwproxy: kind, ...fields });
  }

  /** @param {object} message */
  #write(message) {
    if (this.#socket.writable) this.#socket.write(encode(message));
  }

  /** @param {any} message */
  #receive(message) {
    const { method, params } = message;
    switch (method) {
      case 'pwproxy/open':
        return this.#open(params).then(
          () => this.tell('ready'),
          (error) => this.tell('refused', { reason: error.message }),
        );
      case 'pwproxy/request':
        return this.#visit ? this.#visit.answer(params) : this.tell('reply', { id: params.id, absent: true });
      case 'pwproxy/rules':
        return this.#enforcer.setRules(params.lists);
      case 'pwproxy/release':
        return this.#enforcer.release(params.id, params.allow);
      case 'pwproxy/close':
        return this.end();
      case 'tools/call':
        return this.#call(message);
      case 'notifications/cancelled':
        // Upstream never answers such a call.
        this.#settle(params.requestId);
        return this.#transport.onmessage?.(message);
      default:
        return this.#transport.onmessage?.(message);
    }
  }

  /** @param {Opening} opening */
  async #open({ session, claims, flags, browser, borrowed, warm, keep_ms: keepMs, close_ms: closeMs }) {
    const { config, options } = await this.#upstream.configure(flags);
    for (const [name, value] of Object.entries(browser ?? {}))
      config.browser[name] = name.endsWith('Headers') ? { ...config.browser[name], ...value } : value;
    const wishes = { session, claims, config, options, borrowed, warm, keepMs, closeMs };
    this.#browser.checkCanServe(wishes);
    // Upstream would make a context of its own if it were told to isolate.
    const initPage = [INIT_PAGE, ...(config.browser.initPage ?? [])];
    const handedIn = { ...config, browser: { ...config.browser, isolated: false, initPage } };
    await this.#upstream.serve(handedIn, () => this.#context(wishes), this.#transport);
    this.#idleMs = config.timeouts?.idle ?? 0;
    this.#browser.warm(this.#underRules(wishes));
  }

  /** @param {{id: unknown, params: {name: string, pwproxy?: {skip: string[], first: boolean}}}} message */
  #call(message) {
    const { pwproxy: { skip = [], first = false } = {}, ...params } = message.params;
    const call = (this.#latestCall = { tool: params.name, skip });
    this.#isFirst = first;
    let onAnswered = () => {};
    const answered = new Promise((resolve) => (onAnswered = () => resolve(undefined)));
    this.#unanswered = { id: message.id, answered, onAnswered };
    this.#visit?.begin(call.tool);
    this.#enforcer.reports.beginPeriod();
    clearTimeout(this.#idleTimer);
    if (this.#idleMs) this.#idleTimer = setTimeout(() => this.#leave(), this.#idleMs);
    runFor({ owner: this, call }, () => this.#transport.onmessage?.({ ...message, params }));
  }

  /**
   * @param {unknown} id
   * @returns Whether that was the latest call.
   */
  #settle(id) {
    if (!this.#unanswered || this.#unanswered.id !== id) return false;
    this.#unanswered.onAnswered();
    this.#unanswered = undefined;
    this.#visit?.finish();
    return true;
  }

  /**
   * Upstream does not close a context that it was handed, so that is done before it says "closed".
   * @param {any} message
   */
  async #send(message) {
    if (
      !message.method &&
      this.#settle(message.id) &&
      this.#latestCall.tool === 'browser_close' &&
      !message.result?.isError
    )
      await this.#leave();
    const refusal = message.result?.content && adapter.refusal();
    this.#write(
      refusal ? { ...message, result: { content: [{ type: 'text', text: refusal }], isError: true } } : message,
    );
  }

  /**
   * Upstream asks for a context at its first call, and at the first after each one has closed.
   * @param {import('./browser').Wishes} wishes
   */
  async #context(wishes) {
    if (this.#ending) throw new Error('the session has ended');
    const start = async () => {
      const guarded = this.#enforcer.hasRules;
      /** @type {Connection['tell']} */
      const tell = (kind, fields) => this.tell(kind, kind === 'opened' ? { guarded } : fields);
      const isAnotherWorking = () =>
        [...this.#connections].some((other) => other !== this && other.#unanswered && !other.#ending);
      const session = { tell, latestCall: () => this.#latestCall, isAnotherWorking };
      void (guarded ? this.#sharedBrowser : this.#guardedBrowser).closeIfUnused();
      const visit = new Visit(
        await this.#browser.enter(this.#underRules(wishes), this.#isFirst, this),
        wishes.config,
        session,
      );
      if (guarded) this.#enforcer.reports.watch(visit.context);
      visit.begin(this.#latestCall.tool);
      return (this.#visit = visit);
    };
    this.#starting = this.#leave().then(start);
    return (await this.#starting).context;
  }

  /** @param {Promise<void>} [acting] */
  async #leave(acting) {
    const visit = await this.#starting?.catch(() => undefined);
    await visit?.end(acting);
  }

  /** Closes the session's context, and then the socket. */
  end() {
    return (this.#ending ??= this.#finish());
  }

  async #finish() {
    clearTimeout(this.#idleTimer);
    // A browser that is still starting is not waited for. Its context is closed when it comes.
    const isActing = this.#latestCall.tool !== 'browser_wait_for';
    const leaving = this.#leave(isActing ? this.#unanswered?.answered : undefined).then(() =>
      this.#transport.close(),
    );
    if (this.#visit) await leaving;
    await this.#guardedBrowser.close();
    this.#socket.end();
  }
}

module.exports = { Connection };
