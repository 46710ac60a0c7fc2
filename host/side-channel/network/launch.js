// Which browsers can be held to network rules, and how one is started so that it has no way round the gate.
'use strict';

/** The one name that such a browser can resolve. */
const GATE_HOST = 'pwproxy-gate.invalid';
const OWN_SWITCHES = /^--(proxy-|no-proxy-server|host-(resolver-)?rules|(force-)?webrtc-ip)/;

/** @param {any} config Upstream's settings. */
function obstacleIn({ browser, extension }) {
  const clash = browser.launchOptions.args?.find((/** @type {string} */ it) => OWN_SWITCHES.test(it));
  if (browser.cdpEndpoint || browser.remoteEndpoint || (extension && !browser.isolated))
    return 'this one was started elsewhere. Leave out --cdp-endpoint, --endpoint, --extension and PWPROXY_PROVIDER';
  if (browser.browserName !== 'chromium')
    return `this one is ${browser.browserName}. Choose another with --browser`;
  return clash && `its config has the switch ${clash.split('=')[0]}. Remove that; --proxy-server works`;
}

/** @param {any} config */
function checkCanEnforce(config) {
  const obstacle = obstacleIn(config);
  if (!obstacle) return;
  throw new Error(
    'No page was opened. The pipeline has network rules, which hold only in a Chrome, Chromium or Edge that ' +
      `pwproxy starts itself, and ${obstacle}.`,
  );
}

/**
 * The gate takes the user's proxy over, since one that the browser or a context knew of would lead past it.
 * @param {any} config
 */
function withoutProxy(config) {
  const { launchOptions, contextOptions } = config.browser;
  const [launch, context] = [launchOptions, contextOptions].map((options) => ({ ...options, proxy: undefined }));
  const browser = { ...config.browser, launchOptions: launch, contextOptions: context };
  return { ...config, browser, proxyBehindGate: contextOptions?.proxy ?? launchOptions.proxy };
}

/**
 * @param {any} config
 * @param {number[]} ports
 */
function behindGate(config, [forRequests, forSockets]) {
  const gate = `${GATE_HOST}:${forRequests}`;
  const args = [
    // WebSockets prefer the proxy that is named for other schemes.
    `--proxy-server=http=${gate};https=${gate};socks=http://${GATE_HOST}:${forSockets}`,
    '--proxy-bypass-list=<-loopback>',
    `--host-resolver-rules=MAP ${GATE_HOST} 127.0.0.1, MAP * ~NOTFOUND`,
    '--webrtc-ip-handling-policy=disable_non_proxied_udp',
    '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
    '--disable-quic',
  ];
  const { launchOptions } = config.browser;
  const browser = {
    ...config.browser,
    launchOptions: { ...launchOptions, args: [...(launchOptions.args ?? []), ...args] },
  };
  return { ...config, browser };
}

module.exports = { behindGate, checkCanEnforce, withoutProxy };
