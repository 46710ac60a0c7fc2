// The way from the gate to a server: direct, or through the proxy that the user has named.
'use strict';

const { once } = require('node:events');
const net = require('node:net');
const tls = require('node:tls');

const { fitsGlob } = require('./rules');

/**
 * @typedef {{server: string, bypass?: string, username?: string, password?: string}} Proxy As Playwright takes it.
 * @typedef {{socket: net.Socket, authorization?: string}} Way `authorization` is set, if empty, where an HTTP proxy takes the requests.
 */

const HEAD_END = '\r\n\r\n';

/** @param {URL} url */
const addressOf = (url) => ({
  host: url.hostname.replace(/^\[|\]$/g, ''),
  port: Number(url.port || ({ 'http:': 80, 'https:': 443 }[url.protocol] ?? 1080)),
});

/** @param {URL} url */
async function connect(url) {
  const { host, port } = addressOf(url);
  // A browser knows these names by itself, and the system may not.
  const socket = net.connect({
    host: host.endsWith('.localhost') ? 'localhost' : host,
    port,
    noDelay: true,
    autoSelectFamily: true,
  });
  await once(socket, 'connect');
  return socket;
}

/**
 * Reads until `lengthOf` knows where the answer ends, and leaves the rest in the socket.
 * @param {net.Socket} socket
 * @param {(bytes: Buffer) => number} lengthOf
 * @returns {Promise<Buffer>}
 */
function readAnswer(socket, lengthOf) {
  return new Promise((resolve, reject) => {
    let bytes = Buffer.alloc(0);
    const onClose = () => reject(new Error('the proxy hung up'));
    const onData = (/** @type {Buffer} */ chunk) => {
      bytes = Buffer.concat([bytes, chunk]);
      const length = lengthOf(bytes);
      if (!(length > 0 && length <= bytes.length)) return;
      socket.pause().off('data', onData).off('close', onClose).unshift(bytes.subarray(length));
      resolve(bytes);
    };
    socket.on('data', onData).once('close', onClose).resume();
  });
}

/** @type {(socket: net.Socket, url: URL) => Promise<void>} */
async function askSocks(socket, url) {
  const { host, port } = addressOf(url);
  socket.write(Buffer.from([5, 1, 0]));
  await readAnswer(socket, () => 2);
  socket.write(Buffer.from([5, 1, 0, 3, host.length, ...Buffer.from(host), port >> 8, port & 255]));
  const [, status] = await readAnswer(socket, ([, , , kind, size]) => ({ 1: 10, 3: 7 + size, 4: 22 })[kind] ?? 0);
  if (status !== 0) throw new Error(`the SOCKS proxy answered ${status}`);
}

/** @type {(socket: net.Socket, url: URL, authorization: string) => Promise<void>} */
async function askForTunnel(socket, url, authorization) {
  const authority = `${url.hostname}:${addressOf(url).port}`;
  socket.write(`CONNECT ${authority} HTTP/1.1\r\nHost: ${authority}${authorization}${HEAD_END}`);
  const answer = await readAnswer(socket, (bytes) => (bytes.includes(HEAD_END) ? bytes.indexOf(HEAD_END) + 4 : 0));
  const status = answer.toString('latin1', 9, 12);
  if (!status.startsWith('2')) throw new Error(`the proxy answered ${status}`);
}

/** @type {(bypass: string, url: URL) => boolean} */
function isBypassed(bypass, url) {
  const { host, port } = addressOf(url);
  return bypass.split(/[,;]/).some((written) => {
    const rule = written.trim().toLowerCase().replace(/^\./, '*.');
    const [, network, bits] = /^([\d.]+)\/(\d+)$/.exec(rule) ?? [];
    if (!net.isIPv4(network))
      return [host, url.hostname, `${url.hostname}:${port}`].some((it) => fitsGlob(rule, it));
    const range = new net.BlockList();
    range.addSubnet(network, Math.min(32, Number(bits)));
    return net.isIPv4(host) && range.check(host);
  });
}

/**
 * The proxy that the browser would take from the environment.
 * @param {URL} url
 * @returns {Proxy | undefined}
 */
function systemProxy(url) {
  const variable = (/** @type {string} */ name) => process.env[name] || process.env[name.toUpperCase()];
  const server = variable(`${url.protocol.slice(0, -1)}_proxy`) || variable('all_proxy');
  const domains = (variable('no_proxy') ?? '').split(',').flatMap((it) => [it, `.${it.trim()}`]);
  return server ? { server, bypass: `localhost,.localhost,127.0.0.0/8,::1,${domains}` } : undefined;
}

/**
 * @param {URL} url
 * @param {Proxy | undefined} chosen
 * @param {boolean} isTunnel Whether the bytes that follow are not plain requests.
 * @returns {Promise<Way>}
 */
async function openWay(url, chosen, isTunnel) {
  const proxy = chosen ?? systemProxy(url);
  if (!proxy || isBypassed(proxy.bypass ?? '', url)) return { socket: await connect(url) };
  const server = new URL(proxy.server.includes('://') ? proxy.server : `http://${proxy.server}`);
  let socket = await connect(server);
  if (server.protocol === 'https:') socket = tls.connect({ socket, host: addressOf(server).host });
  socket.on('error', () => {});
  const { username = decodeURIComponent(server.username), password = decodeURIComponent(server.password) } = proxy;
  const login = Buffer.from(`${username}:${password}`).toString('base64');
  const authorization = username ? `\r\nProxy-Authorization: Basic ${login}` : '';
  try {
    if (server.protocol.startsWith('socks')) await askSocks(socket, url);
    else if (isTunnel) await askForTunnel(socket, url, authorization);
    else return { socket, authorization };
    return { socket };
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

module.exports = { HEAD_END, openWay };
