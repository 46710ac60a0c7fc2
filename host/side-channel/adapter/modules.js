// Loads Playwright MCP, and does with it what its own `cli.js` would.
'use strict';

const fs = require('node:fs');
const { createRequire } = require('node:module');
const path = require('node:path');

const { leaveOutAddressBar } = require('./address-bar');
const { checkModules, has } = require('./hooks');
const { registerEngine } = require('./nodes');
const { browserStarter } = require('./start-browser');

/**
 * @typedef {object} Transport As the MCP SDK has it.
 * @property {() => Promise<void>} start
 * @property {(message: object) => Promise<void>} send
 * @property {() => Promise<void>} close
 * @property {(message: object) => void} [onmessage]
 * @property {() => void} [onclose]
 *
 * @typedef {ReturnType<typeof load>} Upstream
 */

/** @param {string} cli */
function requireFrom(cli) {
  const file = fs.realpathSync(cli);
  const theirs = createRequire(file);
  const beside = fs.existsSync(path.join(path.dirname(file), 'package.json')) ? theirs('./package.json') : {};
  const attempt = (/** @type {string} */ name) => {
    try {
      return theirs(name);
    } catch (error) {
      const [said] = String(/** @type {Error} */ (error).message).split('\n');
      const what = beside.name ? `${beside.name} ${beside.version} (${cli})` : cli;
      throw new Error(
        `pwproxy needs Playwright MCP 0.0.75 or later, and cannot work with ${what}: ${said}. ` +
          'Unset PLAYWRIGHT_MCP_CLI_PATH to use the version that pwproxy installs, or install this one again.',
        { cause: error },
      );
    }
  };
  const playwright = attempt('playwright-core');
  const { tools = {} } = attempt('playwright-core/lib/coreBundle');
  // A script that only wraps `cli.js` has no package of its own.
  const version =
    beside.name === '@playwright/mcp'
      ? beside.version
      : `on Playwright ${attempt('playwright-core/package.json').version}`;
  return {
    version,
    playwright,
    tools,
    utils: attempt('playwright-core/lib/utilsBundle'),
    connection: playwright._connection ?? {},
    chromium: playwright._connection?.toImpl?.(playwright.chromium),
  };
}

/**
 * Fails, in words for the user, if a hook that is needed is missing.
 * @param {string} cli The path of Playwright MCP's `cli.js`.
 */
function load(cli) {
  const { version, playwright, ...loaded } = requireFrom(cli);
  checkModules(version, loaded);
  registerEngine(playwright);
  const { tools, utils, chromium } = loaded;
  if (has('defaultArgs')) leaveOutAddressBar(chromium);

  return {
    /**
     * The settings that a command line, the environment and the config file make.
     * @param {string[]} flags
     * @returns {Promise<{config: any, options: object}>}
     */
    async configure(flags) {
      const command = utils.program
        .createCommand()
        .exitOverride()
        .configureOutput({ outputError() {} });
      tools.decorateMCPCommand(command, version);
      const options = command
        .action(() => {})
        .parse(flags, { from: 'user' })
        .opts();
      // The rest is what upstream's own action does before it starts a server.
      if (command.getOptionValueSource('sandbox') === 'default') delete options.sandbox;
      if (options.vision) (options.caps ??= []).push('vision');
      if (options.caps?.includes('tracing')) options.caps.push('devtools');
      return { config: await tools.resolveCLIConfigForMCP(options), options };
    },

    startBrowser: browserStarter(tools),

    /**
     * Starts an MCP server for one session.
     * @param {any} config
     * @param {() => Promise<import('playwright-core').BrowserContext>} context
     * @param {Transport} transport
     * @returns {Promise<void>}
     */
    async serve(config, context, transport) {
      await (await tools.createConnection(config, context)).connect(transport);
    },
  };
}

module.exports = { load };
