// The entry on its own, spoken to as the host does.
'use strict';

const { execFileSync, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const net = require('node:net');
const os = require('node:os');
const path = require('node:path');

const { encode, lineReader } = require('../../host/side-channel/entry/lines');

const ROOT = path.join(__dirname, '../..');
const UPSTREAM = path.join(ROOT, 'node_modules/@playwright/mcp');

function browserFlags() {
  const find = 'command -v chromium || command -v chromium-browser || command -v google-chrome';
  const program = process.env.LIGHT_BROWSER || execFileSync('sh', ['-c', find], { encoding: 'utf8' }).trim();
  return ['--isolated', '--headless', '--no-sandbox', `--executable-path=${program}`];
}

/** Collects a stream's messages. `next` gives the first that is wanted, whenever it came. */
function messagesOf(stream) {
  const unread = [];
  stream.on(
    'data',
    lineReader((line) => (unread.push(JSON.parse(line)), stream.emit('message'))),
  );
  return async function next(wanted = () => true) {
    for (; ; await once(stream, 'message')) {
      const at = unread.findIndex(wanted);
      if (at >= 0) return unread.splice(at, 1)[0];
    }
  };
}

async function openSession(socketPath, flags) {
  const socket = net.connect(socketPath);
  const next = messagesOf(socket);
  const send = (message) => socket.write(encode({ jsonrpc: '2.0', ...message }));
  let lastId = 0;
  const request = (method, params) => {
    const id = ++lastId;
    send({ id, method, params });
    return next((message) => message.id === id && !message.pwproxy);
  };
  send({
    method: 'pwproxy/open',
    params: { session: 'one', claims: {}, flags, warm: false, keep_ms: 60_000, close_ms: 60_000 },
  });
  const opening = await next();
  if (opening.reason) throw new Error(opening.reason);
  const clientInfo = { name: 'tests', version: '1' };
  await request('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo });
  return {
    async call(name, args = {}) {
      const pwproxy = { skip: ['wait', 'snapshot', 'console-log'], first: true };
      const { result } = await request('tools/call', { name, arguments: args, pwproxy });
      return { isError: Boolean(result.isError), text: result.content[0]?.text ?? '' };
    },
    async operate(operation, args = {}) {
      const id = ++lastId;
      send({ method: 'pwproxy/request', params: { id, operation, arguments: args } });
      return next((message) => message.id === id && message.pwproxy);
    },
  };
}

/** Starts an entry, which ends with the test. */
async function startEntry(test, cli) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'entry'));
  const socketPath = path.join(folder, 'socket');
  const main = path.join(ROOT, 'host/side-channel/entry/main.js');
  const child = spawn(process.execPath, [main, cli, socketPath], {
    cwd: folder,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  test.after(async () => {
    child.stdin.end();
    await exited;
    fs.rmSync(folder, { recursive: true, force: true });
  });
  const greeting = await messagesOf(child.stdout)();
  return { greeting, open: (flags = browserFlags()) => openSession(socketPath, flags) };
}

module.exports = { UPSTREAM, startEntry };
