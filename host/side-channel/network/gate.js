// The forward proxy that is a guarded browser's only way out. It passes bytes on as they are, and reads
// no more of them than says where they go: Node's own HTTP server would cost each request several times as much.
'use strict';

const { once } = require('node:events');
const net = require('node:net');

const { HEAD_END, openWay } = require('./onward');

/**
 * @typedef {object} Passage
 * @property {URL} url Of an encrypted one, only the origin is known.
 * @property {boolean} isSocket
 *
 * @typedef {object} Keeper
 * @property {(passage: Passage) => boolean | Promise<boolean>} admits
 * @property {(passage: Passage, error: Error) => void} onUnreachable
 */

const MAX_HEAD_BYTES = 1 << 20;
const TLS_HANDSHAKE = 0x16;
const REQUEST_LINE = /^(\S+) (\S+) HTTP\/1\.[01]/;

/** Hands out what a socket sends, piece by piece. */
class Intake {
  /** @type {Buffer} */
  #held = Buffer.alloc(0);
  #chunks;

  /** @param {net.Socket} socket */
  constructor(socket) {
    this.#chunks = socket[Symbol.asyncIterator]();
  }

  async #read() {
    const { value, done } = await this.#chunks.next();
    if (done || this.#held.length > MAX_HEAD_BYTES) throw new Error('the connection is over');
    this.#held = this.#held.length > 0 ? Buffer.concat([this.#held, value]) : value;
  }

  /** @param {number} length */
  #take(length) {
    const taken = this.#held.subarray(0, length);
    this.#held = this.#held.subarray(taken.length);
    return taken;
  }

  async peek() {
    while (this.#held.length === 0) await this.#read();
    return this.#held[0];
  }

  /** A request's line and headers, without the blank line. */
  async head() {
    while (!this.#held.includes(HEAD_END)) await this.#read();
    const text = this.#take(this.#held.indexOf(HEAD_END) + HEAD_END.length).toString('latin1');
    const [, method = '', target = ''] = REQUEST_LINE.exec(text) ?? [];
    return { method, target, text: text.slice(0, -HEAD_END.length) };
  }

  /** @type {(socket: net.Socket, length: number) => Promise<void>} */
  async copyTo(socket, length) {
    for (let left = length; left > 0;) {
      await this.peek();
      const chunk = this.#take(left);
      left -= chunk.length;
      await new Promise((resolve) => socket.write(chunk, resolve));
    }
  }
}

class Gate {
  /** @type {Map<net.Socket, Passage | undefined>} */
  #open = new Map();
  /** The browser sends WebSockets to a port of their own, since inside TLS they look like any request. */
  #servers = [false, true].map((isSocket) =>
    net.createServer({ noDelay: true }, (client) => this.#accept(client, isSocket)),
  );

  #keeper;
  #proxy;

  /**
   * @param {Keeper} keeper
   * @param {import('./onward').Proxy} [proxy] The user's own.
   */
  constructor(keeper, proxy) {
    this.#keeper = keeper;
    this.#proxy = proxy;
  }

  /** Gives the ports for requests and for sockets. */
  async listen() {
    await Promise.all(this.#servers.map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
    return this.#servers.map((server) => /** @type {net.AddressInfo} */ (server.address()).port);
  }

  /** @param {(passage: Passage) => boolean} isForbidden */
  cut(isForbidden) {
    for (const [client, passage] of this.#open) if (passage && isForbidden(passage)) client.destroy();
  }

  close() {
    for (const server of this.#servers) server.close();
    for (const client of this.#open.keys()) client.destroy();
  }

  /** @type {(client: net.Socket, isSocket: boolean) => void} */
  #accept(client, isSocket) {
    this.#open.set(client, undefined);
    client.on('error', () => {}).once('close', () => this.#open.delete(client));
    this.#serve(client, isSocket).catch(() => client.destroy());
  }

  /** @type {(client: net.Socket, isSocket: boolean) => Promise<void>} */
  async #serve(client, isSocket) {
    const intake = new Intake(client);
    const first = await intake.head();
    if (first.method === 'CONNECT') return this.#tunnel(client, intake, first.target, isSocket);
    /** @type {import('./onward').Way | undefined} */
    let way;
    const { origin } = new URL(first.target);
    for (let head = first; ; head = await intake.head()) {
      const passage = { url: new URL(head.target), isSocket };
      // Chromium keeps a connection to one origin, and without HTTP/2 it sends no body of unknown length.
      if (passage.url.origin !== origin || /^transfer-encoding:/im.test(head.text)) throw new Error('unexpected');
      await this.#admit(client, passage);
      way ??= await this.#connect(client, passage, false);
      const path = head.target.slice(head.target.indexOf('/', 'http://'.length));
      const direct = () => head.text.replace(head.target, () => path).replace(/^proxy-(?=connection:)/im, '');
      const text = way.authorization === undefined ? direct() : head.text + way.authorization;
      way.socket.write(text + HEAD_END, 'latin1');
      await intake.copyTo(way.socket, Number(/^content-length: *(\d+)/im.exec(head.text)?.[1] ?? 0));
    }
  }

  /**
   * Only the first bytes in a tunnel tell its scheme, so the server is not contacted before.
   * @type {(client: net.Socket, intake: Intake, authority: string, isSocket: boolean) => Promise<void>}
   */
  async #tunnel(client, intake, authority, isSocket) {
    client.write(`HTTP/1.1 200 OK${HEAD_END}`);
    const head = (await intake.peek()) === TLS_HANDSHAKE || !isSocket ? undefined : await intake.head();
    const url = new URL(head ? `http://${authority}${head.target}` : `https://${authority}`);
    const passage = { url, isSocket };
    await this.#admit(client, passage);
    const { socket } = await this.#connect(client, passage, true);
    if (head) socket.write(head.text + HEAD_END, 'latin1');
    await intake.copyTo(socket, Infinity);
  }

  /** @type {(client: net.Socket, passage: Passage) => Promise<void>} */
  async #admit(client, passage) {
    if (!(await this.#keeper.admits(passage)) || client.destroyed) throw new Error('it may not pass');
    this.#open.set(client, passage);
  }

  /** @type {(client: net.Socket, passage: Passage, isTunnel: boolean) => Promise<import('./onward').Way>} */
  async #connect(client, passage, isTunnel) {
    const way = await openWay(passage.url, this.#proxy, isTunnel).catch((error) => {
      this.#keeper.onUnreachable(passage, error);
      throw error;
    });
    if (client.destroyed) way.socket.destroy();
    client.once('close', () => way.socket.destroySoon());
    way.socket.on('error', () => client.destroy()).pipe(client);
    return way;
  }
}

module.exports = { Gate };
