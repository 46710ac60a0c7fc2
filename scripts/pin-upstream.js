#!/usr/bin/env node
// Prints host/src/upstream/pinned.json: the options, devices and tools of one version of
// @playwright/mcp, as that version has them. The proxy answers from it until upstream has started.
//
//   node scripts/pin-upstream.js path/to/@playwright/mcp/cli.js > host/src/upstream/pinned.json

const { spawn } = require('node:child_process');
const { readFileSync, realpathSync } = require('node:fs');
const { createRequire } = require('node:module');
const { createInterface } = require('node:readline');

const CAPABILITIES = ['vision', 'pdf', 'devtools', 'storage', 'testing', 'network', 'config'];
const cli = process.argv[2] ?? '';
const upstream = createRequire(realpathSync(cli));
const CORE = 'playwright-core/lib/coreBundle';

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

/** From its parser, since `--help` hides some. */
function listFlags() {
  const { program } = upstream('playwright-core/lib/utilsBundle');
  upstream(CORE).tools.decorateMCPCommand(program);
  /** @type {{long: string, required: boolean, variadic: boolean}[]} */
  const options = program.options;
  return Object.fromEntries(
    options.map(({ long, required, variadic }) => [long.slice(2), variadic ? 'many' : required ? 'one' : 'none']),
  );
}

/**
 * What upstream does not export is read from its source.
 * @param {string} start
 * @param {string} end
 * @param {RegExp} pattern
 */
function findInSource(start, end, pattern) {
  const part = readFileSync(upstream.resolve(CORE), 'utf8').split(start)[1]?.split(end)[0] ?? '';
  const found = [...part.matchAll(pattern)];
  if (!found.length) throw new Error(`nothing like ${pattern} follows "${start}" in ${CORE}`);
  return found;
}

async function main() {
  const flags = listFlags();
  const read = findInSource('function configFromEnv(', '\n}', /PLAYWRIGHT_MCP_\w+/g);
  const variables = [...new Set(read.map(([name]) => name))];
  const typed = findInSource('longhandTypes = {', '};', /"(.+)": "(.+)"/g);
  const iniTypes = Object.fromEntries(typed.map(([, key, type]) => [key, type]));
  const devices = Object.keys(upstream('playwright-core').devices);
  const tools = await listTools([]);
  /** @type {Record<string, object[]>} */
  const capabilities = {};
  for (const capability of CAPABILITIES) {
    const all = await listTools([`--caps=${capability}`]);
    capabilities[capability] = all.filter(({ name }) => !tools.some((tool) => tool.name === name));
  }
  const version = upstream('./package.json').version;
  process.stdout.write(`${JSON.stringify({ version, flags, variables, iniTypes, devices, tools, capabilities })}\n`);
}

void main();
