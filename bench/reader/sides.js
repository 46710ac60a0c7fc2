// The tools that are compared, and how those that speak MCP are started.

import path from 'node:path';

import { cached, REPOSITORY, run } from '../lib/install.js';
import { startProxy, startUpstream } from '../lib/servers.js';

/** Each option value, and its name in a report. A part skips a side that it has no use for. */
export const SIDES = {
  pwproxy: 'pwproxy',
  '0.1.0': "0.1.0's components",
  upstream: 'Playwright MCP',
  'agent-browser': 'agent-browser',
};

const RELEASE_COMMIT = '290d83d';
export const TUNING = ['--timeout-settle', '0', '--snapshot-mode', 'none', '--codegen', 'none'];

/** Upstream with no sleep after an action, and no snapshot but those that are asked for. */
export const startTunedUpstream = () => startUpstream(TUNING);

/** Today's binary with the components of release 0.1.0, which are taken from Git's history. */
export function startRelease() {
  const assets = cached(`components-${RELEASE_COMMIT}`, [], (draft) => {
    const archive = path.join(draft, 'components.tar');
    run('git', ['archive', '-o', archive, `${RELEASE_COMMIT}:host`, 'builtin'], { cwd: REPOSITORY });
    run('tar', ['-xf', archive], { cwd: draft });
  });
  return startProxy({ env: { PWPROXY_ASSETS: assets } });
}
