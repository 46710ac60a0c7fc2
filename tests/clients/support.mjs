// What the client tests share: the binary in a home of its own, and the installed clients.

import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

if (!process.env.PWPROXY_BIN) throw new Error('Set PWPROXY_BIN to a pwproxy binary, or run scripts/test.');
export const pwproxy = resolve(process.env.PWPROXY_BIN);

/** Long enough for a loaded machine. No test asserts on how long anything takes. */
export const PATIENCE_MS = 180_000;

export const repository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** The path that one of the repository's scripts prints. */
export const printedBy = (script) => execFileSync(repository(script), { encoding: 'utf8' }).trim();

export const clients = printedBy('scripts/install-clients');
export const requireClient = createRequire(join(clients, 'package.json'));

/** A working directory and an environment, as `spawn` takes them, that last as long as the test. */
export function newHome(test, variables = {}) {
  const root = mkdtempSync(join(tmpdir(), 'pwproxy-clients-'));
  const [cwd, data] = [join(root, 'work'), join(root, 'home')];
  // The Rust tests keep the compiled components here too.
  const compiled = resolve(process.env.CARGO_TARGET_DIR ?? repository('target'), 'tmp/compiled');
  for (const folder of [cwd, join(data, 'cache'), compiled]) mkdirSync(folder, { recursive: true });
  symlinkSync(compiled, join(data, 'cache/compiled'));

  const endings = [];
  test.after(async () => {
    for (const end of endings.reverse()) await end();
    rmSync(root, { recursive: true, maxRetries: 5 });
  });
  const env = {
    ...process.env,
    HOME: root,
    PWPROXY_HOME: data,
    PWPROXY_LOG_LEVEL: 'warn',
    PWPROXY_PLAYWRIGHT_HEADLESS: 'true',
    PWPROXY_TOKEN: 'the-token-of-the-client-tests',
    PLAYWRIGHT_MCP_CLI_PATH: repository('node_modules/@playwright/mcp/cli.js'),
    PLAYWRIGHT_MCP_EXECUTABLE_PATH: process.env.LIGHT_BROWSER ?? '',
    MCP_TIMEOUT_SECONDS: '170',
    ...variables,
  };
  return { cwd, env, atEnd: (end) => endings.push(end) };
}

/** Runs a program that must succeed, and returns its standard output. */
export async function run({ cwd, env }, program, args) {
  return (await promisify(execFile)(program, args, { cwd, env, timeout: PATIENCE_MS })).stdout;
}

/** Starts `pwproxy serve`, and returns the URL of its MCP endpoint. */
export async function serve({ cwd, env, atEnd }) {
  const args = ['serve', '--host', '127.0.0.1', '--port', '0'];
  const server = spawn(pwproxy, args, { cwd, env, stdio: ['ignore', 'pipe', 'inherit'] });
  const ended = once(server, 'exit');
  atEnd(() => server.kill() && ended);
  for await (const line of createInterface(server.stdout)) {
    const url = line.match(/http:\S+\/mcp/)?.[0];
    if (url) return url;
  }
  throw new Error('pwproxy serve ended without printing its URL');
}
