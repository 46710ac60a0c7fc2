// What a stand-in for pwproxy's Node entry needs, and how a proxy is made to use one.

import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import readline from 'node:readline';
import { parseArgs } from 'node:util';

import { scratchFolder } from './cleanup.js';

/**
 * @typedef {(line: object) => void} Send
 * @typedef {object} Played
 * @property {(request: {method: string, params: any}) => object} answer The result of an MCP request.
 * @property {(request: any) => void} [operate] Answers a request of the side channel.
 */

/**
 * The variables with which a proxy runs `script` in place of its entry. The script exports `play`.
 * @param {URL} script
 */
export function standingIn(script) {
  const assets = scratchFolder();
  const entry = path.join(assets, 'side-channel', 'entry');
  fs.mkdirSync(entry, { recursive: true });
  const modules = JSON.stringify([import.meta.url, script.href]);
  const source = `Promise.all(${modules}.map((url) => import(url))).then(([a, b]) => a.serveSessions(b.play));`;
  fs.writeFileSync(path.join(entry, 'main.js'), source);
  const components = process.env.PWPROXY_ASSETS && path.resolve(process.env.PWPROXY_ASSETS, 'builtin');
  if (components) fs.symlinkSync(components, path.join(assets, 'builtin'));
  return { PWPROXY_ASSETS: assets };
}

/**
 * Speaks to the host as the entry does (host/side-channel/README.md).
 * @param {(send: Send, outputFolder: string) => Played} play Makes one session.
 */
export function serveSessions(play) {
  const server = net.createServer((socket) => {
    /** @type {Send} */
    const send = (line) => void socket.write(`${JSON.stringify(line)}\n`);
    /** @type {Played} */
    let session;
    const lines = readline.createInterface({ input: socket }).on('error', () => {});
    lines.on('line', (line) => {
      const { id, method, params } = JSON.parse(line);
      if (method === 'pwproxy/open') {
        const { values } = parseArgs({ args: params.flags, strict: false });
        session = play(send, String(values['output-dir']));
        send({ pwproxy: 'ready' });
      } else if (method === 'pwproxy/close') socket.end();
      else if (method === 'pwproxy/request') session.operate?.(params);
      else if (method && id !== undefined)
        send({ jsonrpc: '2.0', id, result: session.answer({ method, params }) });
    });
  });
  server.listen(process.argv[3], () => console.log(JSON.stringify({ pwproxy: 'ready' })));
  process.stdin.once('close', () => process.exit()).resume();
}
