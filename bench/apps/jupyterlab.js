// JupyterLab on an empty folder, with none of the user's settings and nothing that reaches outside.

import fs from 'node:fs';
import path from 'node:path';

import { scratchFolder } from '../lib/cleanup.js';
import { python } from '../lib/install.js';
import { pythonEnvironment } from './python.js';
import { startServer } from './server.js';

const FLAGS = [
  '--no-browser',
  '--allow-root',
  '--ServerApp.ip=127.0.0.1',
  '--ServerApp.port=0',
  '--IdentityProvider.token=',
  '--LabApp.news_url=None',
  '--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate',
  // The default one lists what PyPI has.
  '--LabApp.extension_manager=readonly',
];

/** Without this it asks, in a toast, whether to fetch news. */
const NO_NEWS = { fetchNews: 'false', checkForUpdates: false };

export async function jupyterLab() {
  const [folder, home, interpreter] = [scratchFolder(), scratchFolder(), python('apps/jupyterlab')];
  const settings = path.join(home, 'settings');
  const notifications = path.join(settings, '@jupyterlab', 'apputils-extension');
  fs.mkdirSync(notifications, { recursive: true });
  fs.writeFileSync(
    path.join(notifications, 'notification.jupyterlab-settings'),
    JSON.stringify(NO_NEWS),
  );
  const env = {
    ...pythonEnvironment(interpreter),
    HOME: home,
    JUPYTER_CONFIG_DIR: path.join(home, 'config'),
    JUPYTER_DATA_DIR: path.join(home, 'data'),
    JUPYTERLAB_SETTINGS_DIR: settings,
  };
  const args = ['-m', 'jupyterlab', ...FLAGS];
  const { origin } = await startServer(interpreter, args, { cwd: folder, env });
  return { url: `${origin}/lab`, folder };
}
