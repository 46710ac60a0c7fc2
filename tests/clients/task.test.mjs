// Other people's clients each order a part in Chromium, through the default chain.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, it } from 'node:test';
import { PATIENCE_MS, clients, newHome, printedBy, pwproxy, repository, requireClient, run, serve } from './support.mjs';

const { Client, StreamableHTTPClientTransport } = requireClient('@modelcontextprotocol/client');
const { StdioClientTransport } = requireClient('@modelcontextprotocol/client/stdio');

const HANDSHAKE = '2025-11-25';
const STATELESS = '2026-07-28';
const UPSTREAMS = { '0.0.86': '@playwright/mcp', '0.0.75': 'playwright-mcp-older' };
const PART = 'Écrou M8 & washer';

/** Serves an order form, and keeps the orders that it gets. */
async function openShop(home) {
  const orders = [];
  const server = createServer(async (request, response) => {
    response.setHeader('content-type', 'text/html; charset=utf-8');
    if (request.method === 'POST') {
      orders.push(new URLSearchParams(await text(request)).get('part'));
      response.end('<h1>Order received</h1>');
    } else {
      response.end('<form method=post action=/orders><label>Part <input name=part></label><button>Order</button></form>');
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  home.atEnd(() => server.close().closeAllConnections());
  return { orders, page: `http://127.0.0.1:${server.address().port}/` };
}

function textOf(result) {
  assert.ok(!result.isError, JSON.stringify(result));
  return result.content[0].text;
}

async function orderByRefs(call, page) {
  const view = await call('browser_navigate', { url: page });
  const ref = (name) => view.match(new RegExp(`"${name}" \\[ref=(\\w+)\\]`))[1];
  await call('browser_type', { target: ref('Part'), text: PART });
  return call('browser_click', { target: ref('Order') });
}

// Each client takes the URL of a server, or none for stdio, and returns the last reply that it read.

async function typescriptSdk(home, version, url, page) {
  const mode = version === HANDSHAKE ? 'legacy' : 'auto';
  const client = new Client({ name: 'tests', version: '1' }, { versionNegotiation: { mode } });
  const headers = { authorization: `Bearer ${home.env.PWPROXY_TOKEN}` };
  const options = { timeout: PATIENCE_MS };
  home.atEnd(() => client.close());
  await client.connect(
    url
      ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } })
      : new StdioClientTransport({ command: pwproxy, cwd: home.cwd, env: home.env }),
    options,
  );
  assert.equal(client.getNegotiatedProtocolVersion(), version);
  assert.ok((await client.listTools({}, options)).tools.some(({ name }) => name === 'get_content'));
  return orderByRefs(async (name, args) => textOf(await client.callTool({ name, arguments: args }, options)), page);
}

async function pythonSdk(home, version, url, page) {
  const args = [repository('tests/clients/python_sdk.py'), version === HANDSHAKE ? 'legacy' : 'auto', url ?? pwproxy, page, PART];
  const seen = JSON.parse(await run(home, join(clients, 'venv/bin/python'), args));
  assert.equal(seen.version, version);
  assert.ok(seen.tools.includes('get_content'));
  return seen.reply;
}

/** It connects anew for each call, so where nothing keeps the session the task is one batch. */
async function inspectorCli(home, version, url, page) {
  const [node, inspector] = [printedBy('scripts/node-22'), join(clients, 'node_modules/.bin/mcp-inspector')];
  const variables = Object.entries(home.env).filter(([name]) => /^(PWPROXY|PLAYWRIGHT|MCP)_/.test(name));
  const server = url
    ? [url, '--header', `Authorization: Bearer ${home.env.PWPROXY_TOKEN}`]
    : [pwproxy, ...variables.flatMap(([name, value]) => ['-e', `${name}=${value}`])];
  const era = ['--protocol-era', version === HANDSHAKE ? 'legacy' : 'modern', '--connect-timeout', `${PATIENCE_MS}`];
  const ask = async (...args) => JSON.parse(await run(home, node, [inspector, '--cli', ...server, ...era, '--method', ...args]));
  const call = async (name, args) => textOf(await ask('tools/call', '--tool-name', name, '--tool-args-json', JSON.stringify(args)));

  if (url) return orderByRefs(call, page);
  // With --strict it fails on a schema that some client would refuse.
  assert.ok((await ask('tools/list', '--strict')).tools.some(({ name }) => name === 'get_content'));
  const steps = [
    { tool: 'browser_navigate', arguments: { url: page } },
    { tool: 'browser_type', arguments: { target: 'textbox "Part"', text: PART } },
    { tool: 'browser_click', arguments: { target: 'button "Order"' } },
  ];
  return call('browser_batch', { steps });
}

describe('an order reaches the shop', { concurrency: 2 }, () => {
  for (const [client, version, transport, upstream] of [
    [typescriptSdk, HANDSHAKE, 'stdio', '0.0.75'],
    [typescriptSdk, HANDSHAKE, 'HTTP', '0.0.86'],
    [typescriptSdk, STATELESS, 'stdio', '0.0.86'],
    [typescriptSdk, STATELESS, 'HTTP', '0.0.86'],
    [pythonSdk, HANDSHAKE, 'stdio', '0.0.86'],
    [pythonSdk, HANDSHAKE, 'HTTP', '0.0.86'],
    [pythonSdk, STATELESS, 'stdio', '0.0.86'],
    [pythonSdk, STATELESS, 'HTTP', '0.0.75'],
    [inspectorCli, HANDSHAKE, 'stdio', '0.0.86'],
    [inspectorCli, STATELESS, 'HTTP', '0.0.86'],
  ]) {
    it(`from ${client.name}, in ${version} over ${transport}, with Playwright MCP ${upstream}`, async (test) => {
      const installed = repository(`node_modules/${UPSTREAMS[upstream]}`);
      assert.equal(requireClient(join(installed, 'package.json')).version, upstream);
      const home = newHome(test, { PLAYWRIGHT_MCP_CLI_PATH: join(installed, 'cli.js') });
      const { orders, page } = await openShop(home);
      const reply = await client(home, version, transport === 'HTTP' ? await serve(home) : undefined, page);
      assert.deepEqual(orders, [PART]);
      assert.match(reply, /Order received/);
    });
  }
});
