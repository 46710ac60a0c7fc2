#!/usr/bin/env node
// Prints host/src/upstream/pinned.json: the flags and tools of one version of @playwright/mcp, as
// that version reports them. The proxy answers from it until upstream has started.
//
//   node scripts/pin-upstream.js path/to/@playwright/mcp/cli.js > host/src/upstream/pinned.json

const { execFileSync, spawn } = require('node:child_process');
const { createInterface } = require('node:readline');

const CAPABILITIES = ['vision', 'pdf', 'devtools', 'storage', 'testing', 'network', 'config'];
const cli = process.argv[2] ?? '';

/**
 * @param {string[]} flags
 * @returns {Promise<{name: string}[]>}
 */
async function listTools(flags) {
  const child = spawn(process.execPath, [cli, ...flags], { stdio: ['pipe', 'pipe', 'inherit'] });
  /** @param {object} message */
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const clientInfo = { name: 'pin-upstream', version: '1' };
  send({ id: 1, method: 'initialize', params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo } });
  send({ id: 2, method: 'tools/list' });
  for await (const line of createInterface(child.stdout)) {
    const message = JSON.parse(line);
    if (message.id === 2) {
      child.stdin.end();
      return message.result.tools;
    }
  }
  throw new Error(`${cli} ended without listing its tools`);
}

/** @param {string} flag */
const ask = (flag) => execFileSync(process.execPath, [cli, flag], { encoding: 'utf8' });

async function main() {
  const declared = [...ask('--help').matchAll(/^ {2}--([a-z-]+)(?: <([^>]+)>)?/gm)];
  const flags = Object.fromEntries(
    declared.map(([, name, value]) => [name, !value ? 'none' : value.endsWith('...') ? 'many' : 'one']),
  );
  const tools = await listTools([]);
  /** @type {Record<string, object[]>} */
  const capabilities = {};
  for (const capability of CAPABILITIES) {
    const all = await listTools([`--caps=${capability}`]);
    capabilities[capability] = all.filter(({ name }) => !tools.some((tool) => tool.name === name));
  }
  const version = ask('--version').replace('Version', '').trim();
  process.stdout.write(`${JSON.stringify({ version, flags, tools, capabilities })}\n`);
}

void main();
