// Has upstream launch or reach the browser, in whichever of its ways the settings ask for. It does that
// only for a server's first call, so a server is made for the purpose and stopped as soon as it has one.
'use strict';

/** @typedef {import('playwright-core').BrowserContext} BrowserContext */

/** Such a server takes what the extension needs from the environment, and not from flags. */
const VARIABLES = {
  browser: 'PLAYWRIGHT_MCP_BROWSER',
  executablePath: 'PLAYWRIGHT_MCP_EXECUTABLE_PATH',
  profileDirName: 'PLAYWRIGHT_MCP_PROFILE_DIR_NAME',
};

const NOT_LISTENING = 'No browser listens at the CDP endpoint. Ask the user to start it with its debugging port.';

const HELLO = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'pwproxy', version: '1' } };

/**
 * @param {any} tools
 * @returns {(config: any, options: Record<string, any>) => Promise<import('playwright-core').Browser>}
 */
function browserStarter(tools) {
  const { prototype } = tools.BrowserBackend;
  const usual = prototype.initialize;
  /** @this {any} */
  prototype.initialize = function (/** @type {unknown[]} */ ...given) {
    const fields = Object.values(this);
    const { takeContext } = fields.find((field) => field?.takeContext) ?? {};
    if (!takeContext) return usual.apply(this, given);
    takeContext(fields.find((field) => field?.newPage));
    throw new Error('this server has done its job');
  };

  return async (config, options) => {
    for (const [option, name] of Object.entries(VARIABLES))
      if (config.extension && options[option]) process.env[name] = options[option];
    // Older versions fail on a Playwright server that has no context, unless they may make one.
    const isolated = Boolean(config.browser.isolated || config.browser.remoteEndpoint);
    // An isolated context that is made here is thrown away, so it must read and record nothing.
    const contextOptions = config.browser.isolated ? {} : config.browser.contextOptions;
    const settings = { ...config.browser, isolated, contextOptions };
    /** @type {BrowserContext} */
    const context = await new Promise((takeContext, fail) => {
      /** @type {import('./modules').Transport} */
      const transport = {
        start: async () => {},
        close: async () => {},
        async send(/** @type {any} */ { id, result, error }) {
          if (id === 1) ask(2, 'tools/call', { name: 'browser_tabs' });
          if (id !== 2) return;
          const said = error?.message ?? result.content[0].text.replace(/^### Error\n(Error: )?/, '');
          fail(new Error(settings.cdpEndpoint && said.includes('ECONNREFUSED') ? `${NOT_LISTENING} ${said}` : said));
        },
      };
      /** @type {(id: number, method: string, params: object) => void} */
      const ask = (id, method, params) => transport.onmessage?.({ jsonrpc: '2.0', id, method, params });
      const serve = async () => {
        const server = await tools.createConnection({ ...config, browser: settings, takeContext });
        await server.connect(transport);
        ask(1, 'initialize', HELLO);
      };
      serve().catch(fail);
    });
    const browser = /** @type {import('playwright-core').Browser} */ (context.browser());
    if (isolated) await context.close();
    return browser;
  };
}

module.exports = { browserStarter };
