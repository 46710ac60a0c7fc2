// HTTP servers on loopback.

import { once } from 'node:events';
import fs from 'node:fs/promises';
import http from 'node:http';
import path from 'node:path';

import { atExit } from './cleanup.js';

/** @type {Record<string, string>} */
const CONTENT_TYPES = {
  '.css': 'text/css',
  '.html': 'text/html; charset=utf-8',
  '.jpg': 'image/jpeg',
  '.js': 'text/javascript; charset=utf-8',
  '.json': 'application/json',
  '.png': 'image/png',
  '.svg': 'image/svg+xml',
};

/** Keeps a page from loading anything from another host, whichever tool drives the browser. */
const LOOPBACK_ONLY =
  "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob: http://127.0.0.1:*";

/**
 * Serves on a free port until the process exits.
 * @param {http.RequestListener} handler
 * @returns {Promise<string>} The origin.
 */
export async function serve(handler) {
  const server = http.createServer(handler).listen(0, '127.0.0.1');
  atExit(() => server.close().closeAllConnections());
  await once(server, 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  return `http://127.0.0.1:${port}`;
}

/** @typedef {(urlPath: string, body: Buffer) => string | Buffer} Edit Changes a file as it is sent. */

/**
 * @param {string} folder
 * @param {Edit} [edit]
 * @returns {http.RequestListener}
 */
export function folderHandler(folder, edit = (_, body) => body) {
  return async (request, response) => {
    const { pathname } = new URL(request.url ?? '/', 'http://127.0.0.1');
    const file = path.join(folder, pathname, pathname.endsWith('/') ? 'index.html' : '');
    const body = await fs.readFile(file).catch(() => undefined);
    if (!body) return void response.writeHead(404).end('Not found');
    response.writeHead(200, {
      'content-type': CONTENT_TYPES[path.extname(file)] ?? 'application/octet-stream',
      'content-security-policy': LOOPBACK_ONLY,
    });
    response.end(edit(pathname, body));
  };
}

/**
 * @param {string} folder
 * @param {Edit} [edit]
 * @returns {Promise<{origin: string, notFound: Set<string>}>} With the paths that got a 404.
 */
export async function serveFolder(folder, edit) {
  /** @type {Set<string>} */
  const notFound = new Set();
  const handler = folderHandler(folder, edit);
  const origin = await serve((request, response) => {
    response.on('finish', () => response.statusCode === 404 && notFound.add(request.url ?? ''));
    handler(request, response);
  });
  return { origin, notFound };
}
