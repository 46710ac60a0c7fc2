// Starts pwproxy and Playwright MCP on the same upstream version and the same browser.

import fs from 'node:fs';
import path from 'node:path';

import { scratchFolder } from './cleanup.js';
import { CACHE, nodeModules, REPOSITORY, run } from './install.js';
import { McpClient } from './mcp.js';

const BROWSER_NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const MACOS_CHROME = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

/** Chromium refuses to start as root with its sandbox on. */
export const SANDBOX_FLAGS = process.getuid?.() === 0 ? ['--no-sandbox'] : [];

export function proxyBinary() {
  const binary = path.resolve(
    process.env.PWPROXY_BIN ?? path.join(REPOSITORY, 'target', 'release', 'pwproxy'),
  );
  if (fs.existsSync(binary)) return binary;
  throw new Error(`${binary} does not exist. Run \`cargo build --release\`, or set PWPROXY_BIN.`);
}

export function upstreamCli() {
  return path.join(nodeModules('.'), '@playwright', 'mcp', 'cli.js');
}

export function browserPath() {
  if (process.env.PWPROXY_BENCH_BROWSER) return process.env.PWPROXY_BENCH_BROWSER;
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  const onPath = BROWSER_NAMES.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  const found = [...onPath, MACOS_CHROME].find((file) => fs.existsSync(file));
  if (found) return found;
  throw new Error('No Chromium or Chrome found. Install one, or set PWPROXY_BENCH_BROWSER.');
}

/** The environment, less the user's own settings for any of the programs that are measured. */
export function neutralEnvironment() {
  const setting =
    /^(PWPROXY_(?!ASSETS$)|PLAYWRIGHT_(MCP|PROXY)_|AGENT_BROWSER_|BASE_URL$|MCP_TIMEOUT_)/;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !setting.test(name)));
}

export function browserFlags() {
  return ['--headless', '--executable-path', browserPath(), ...SANDBOX_FLAGS];
}

/**
 * Playwright MCP with its defaults, in an empty working folder.
 * @param {string[]} [flags]
 */
export function startUpstream(flags = []) {
  const args = [upstreamCli(), ...browserFlags(), '--isolated', ...flags];
  const options = { cwd: scratchFolder(), env: neutralEnvironment() };
  return new McpClient(process.execPath, args, options).initialize();
}

/** A `PWPROXY_HOME` that is empty but for the compile cache, which all runs share. */
export function newHome() {
  const [home, compiled] = [scratchFolder(), path.join(CACHE, 'compiled')];
  fs.mkdirSync(compiled, { recursive: true });
  fs.mkdirSync(path.join(home, 'cache'));
  fs.symlinkSync(compiled, path.join(home, 'cache', 'compiled'));
  return home;
}

/**
 * @typedef {object} ProxyOptions
 * @property {string} [home] `PWPROXY_HOME`. The default is a `newHome()`.
 * @property {string[]} [flags]
 * @property {string[]} [server] The command of another MCP server to front.
 * @property {NodeJS.ProcessEnv} [env]
 * @property {string} [cwd]
 * @property {object} [capabilities] Those of the client.
 */

/**
 * @param {ProxyOptions} [options]
 * @returns {Promise<McpClient & {home: string}>}
 */
export async function startProxy({ home = newHome(), flags = [], server, env, cwd, capabilities } = {}) {
  const args = server ? [...flags, '--', ...server] : [...browserFlags(), ...flags];
  const options = { cwd: cwd ?? scratchFolder(), env: { ...proxyEnvironment(home), ...env } };
  const client = await new McpClient(proxyBinary(), args, options).initialize(capabilities);
  return Object.assign(client, { home });
}

/**
 * Runs a subcommand, such as `stats --json`, and returns what it printed.
 * @param {string} home
 * @param {string[]} args
 */
export function proxyCommand(home, args) {
  return run(proxyBinary(), args, { cwd: home, env: proxyEnvironment(home) });
}

/** @param {string} home */
export function proxyEnvironment(home) {
  return { ...neutralEnvironment(), PWPROXY_HOME: home, PLAYWRIGHT_MCP_CLI_PATH: upstreamCli() };
}

/**
 * The default chain, with `guard` in its usual place if there is a config for it.
 * @param {string} [config] The lines of its config, as TOML.
 */
export function chainWithGuard(config) {
  const chain = fs.readFileSync(path.join(REPOSITORY, 'host', 'src', 'pipeline', 'default.toml'), 'utf8');
  const entry = `\n\n[[interceptor]]\nname = "guard"\n[interceptor.config]\n${config}`;
  return config === undefined ? chain : chain.replace('name = "base-url"', (line) => line + entry);
}
