// A small MCP client over stdio. It does as little as it can, so that it adds little to a timing.

import { once } from 'node:events';

import { killGroup, startProcess } from './cleanup.js';

const PROTOCOL_VERSION = '2025-11-25';
const REPLY_TIMEOUT_MS = 180_000;
const CLOSE_TIMEOUT_MS = 10_000;
const STDERR_KEPT = 4000;

/**
 * @typedef {object} Reply
 * @property {string} text All of its text content.
 * @property {boolean} isError
 * @property {number} ms From writing the request to the reply's last byte.
 */

/** @typedef {{name: string, description?: string, inputSchema: any}} Tool */
/** @typedef {{result: any, ms: number}} Answer */

export class McpClient {
  #nextId = 1;
  /** @type {Map<number, (outcome: Error | {message: any, arrived: number}) => void>} */
  #waiting = new Map();
  /** @type {Buffer[]} */
  #partialLine = [];
  /** @type {Error | undefined} */
  #ended;

  /** The end of what the server has logged. */
  stderr = '';
  /** What the server tells models about itself. */
  instructions = '';
  /** @type {Record<string, (params: any) => unknown>} What it answers the server's requests with. */
  answers = { ping: () => ({}) };

  /**
   * Starts the server. Call `initialize` next.
   * @param {string} command
   * @param {string[]} args
   * @param {{cwd?: string, env?: NodeJS.ProcessEnv}} [options]
   */
  constructor(command, args, options) {
    this.child = startProcess(command, args, options);
    this.child.stdout.on('data', (chunk) => this.#receive(chunk));
    this.child.stderr.on('data', (chunk) => {
      this.stderr = (this.stderr + chunk).slice(-STDERR_KEPT);
    });
    // A write to a dead server is reported by its exit.
    this.child.stdin.on('error', () => {});
    this.child.on('error', (error) => this.#end(`cannot run ${command}: ${error.message}`));
    this.child.on('exit', (code, signal) =>
      this.#end(`${command} ended (${signal ?? code})\n${this.stderr}`),
    );
  }

  get pid() {
    return /** @type {number} */ (this.child.pid);
  }

  /** @param {object} [capabilities] */
  async initialize(capabilities = {}) {
    const { result } = await this.request('initialize', {
      protocolVersion: PROTOCOL_VERSION,
      capabilities,
      clientInfo: { name: 'pwproxy-bench', version: '1' },
    });
    this.instructions = result.instructions ?? '';
    this.#send({ method: 'notifications/initialized' });
    return this;
  }

  /** @returns {Promise<Tool[]>} */
  async listTools() {
    const tools = [];
    /** @type {string | undefined} */
    let cursor;
    do {
      const { result } = await this.request('tools/list', { cursor });
      tools.push(...result.tools);
      cursor = result.nextCursor;
    } while (cursor);
    return tools;
  }

  /**
   * @param {string} name
   * @param {object} [args]
   * @returns {Promise<Reply>}
   */
  async call(name, args = {}) {
    const { result, ms } = await this.request('tools/call', { name, arguments: args });
    /** @type {{text?: string}[]} */
    const content = result.content ?? [];
    const text = content.flatMap((item) => item.text ?? []).join('\n');
    return { text, isError: result.isError === true, ms };
  }

  /**
   * Like `call`, but throws if the reply is an error.
   * @param {string} name
   * @param {object} [args]
   */
  async mustCall(name, args = {}) {
    const reply = await this.call(name, args);
    if (reply.isError) throw new Error(`${name} ${JSON.stringify(args)} failed:\n${reply.text}`);
    return reply;
  }

  /**
   * @param {string} method
   * @param {object} params
   * @returns {Promise<Answer>}
   */
  request(method, params) {
    return new Promise((resolve, reject) => {
      if (this.#ended) return reject(this.#ended);
      const id = this.#nextId++;
      const timer = setTimeout(
        () => this.#waiting.get(id)?.(new Error(`no answer to ${method}\n${this.stderr}`)),
        REPLY_TIMEOUT_MS,
      );
      this.#waiting.set(id, (outcome) => {
        clearTimeout(timer);
        this.#waiting.delete(id);
        if (outcome instanceof Error) return reject(outcome);
        const { result, error } = outcome.message;
        if (error) return reject(new Error(`${method}: ${error.message}`));
        resolve({ result, ms: outcome.arrived - sent });
      });
      const sent = performance.now();
      this.#send({ id, method, params });
    });
  }

  /** Closes stdin, as a client that quits does, and waits for the server to end. */
  async close() {
    if (this.#ended) return;
    const exited = once(this.child, 'exit');
    const timer = setTimeout(() => killGroup(this.child), CLOSE_TIMEOUT_MS);
    this.child.stdin.end();
    await exited;
    clearTimeout(timer);
  }

  /** @param {object} message */
  #send(message) {
    this.child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  }

  /** @param {Buffer} chunk */
  #receive(chunk) {
    const arrived = performance.now();
    for (let end; (end = chunk.indexOf('\n')) >= 0; chunk = chunk.subarray(end + 1)) {
      const line = Buffer.concat([...this.#partialLine, chunk.subarray(0, end)]).toString();
      this.#partialLine = [];
      const message = JSON.parse(line);
      if (message.method === undefined) this.#waiting.get(message.id)?.({ message, arrived });
      else if (message.id !== undefined) this.#answer(message);
    }
    if (chunk.length > 0) this.#partialLine.push(chunk);
  }

  /** @param {{id: unknown, method: string, params: unknown}} request */
  async #answer({ id, method, params }) {
    if (method in this.answers) this.#send({ id, result: await this.answers[method](params) });
    else this.#send({ id, error: { code: -32601, message: `${method} is not supported` } });
  }

  /** @param {string} reason */
  #end(reason) {
    this.#ended ??= new Error(reason);
    for (const settle of this.#waiting.values()) settle(this.#ended);
  }
}
