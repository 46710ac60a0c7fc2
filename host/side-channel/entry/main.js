// The Node process that the host starts: `node main.js CLI SOCKET`. It loads the Playwright MCP whose
// `cli.js` is CLI, and serves one session on each connection to SOCKET. See ../README.md.
'use strict';

const net = require('node:net');

const adapter = require('../adapter');
const { within } = require('../shared/within');
const { SharedBrowser } = require('./browser');
const { routeStrayErrors } = require('../shared/calls');
const { Connection } = require('./connection');
const { encode } = require('./lines');

/** After this, leaving the process kills the browser. */
const CLOSE_TIMEOUT_MS = 3000;

/** @type {Set<Connection>} */
const connections = new Set();

/**
 * For a browser that is past use. The host starts another process, and each session recovers.
 * @param {string} cause In words that follow "The browser was lost in a crash:".
 */
function giveUp(cause) {
  process.stderr.write(`Giving up, since ${cause}.\n`);
  for (const connection of connections) connection.tell('lost', { cause });
  process.exit(1);
}

/**
 * @param {string} cli
 * @param {string} socketPath
 */
function serve(cli, socketPath) {
  const upstream = adapter.load(cli);
  const browser = new SharedBrowser(upstream, giveUp);
  routeStrayErrors(() => [...connections]);

  const server = net.createServer((socket) => {
    const connection = new Connection(socket, upstream, browser, connections);
    connections.add(connection);
    socket.once('close', () => connection.end().then(() => connections.delete(connection)));
  });
  server.once('error', refuse);
  server.listen(socketPath, async () =>
    process.stdout.write(encode({ pwproxy: 'ready', ...(await adapter.report()) })),
  );

  const close = () => Promise.all([...connections].map((each) => each.end())).then(() => browser.close());
  const end = () => within(CLOSE_TIMEOUT_MS, close()).finally(() => process.exit(0));
  process.stdin.once('close', end).resume();
  process.on('SIGINT', end).on('SIGTERM', end);
}

/** @param {unknown} error */
function refuse(error) {
  const reason = error instanceof Error ? error.message : String(error);
  process.stdout.write(encode({ pwproxy: 'refused', reason }), () => process.exit(1));
}

try {
  serve(process.argv[2], process.argv[3]);
} catch (error) {
  refuse(error);
}
