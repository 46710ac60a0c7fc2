// Node-RED's editor, with no flows and with nothing that reaches outside.

import fs from 'node:fs';
import path from 'node:path';

import { scratchFolder } from '../lib/cleanup.js';
import { nodeModules } from '../lib/install.js';
import { startServer } from './server.js';

const SETTINGS = {
  uiHost: '127.0.0.1',
  uiPort: 0,
  flowFile: 'flows.json',
  credentialSecret: false,
  telemetry: { enabled: false, updateNotification: false },
  externalModules: { palette: { allowInstall: false }, modules: { allowInstall: false } },
  editorTheme: { tours: false, palette: { catalogues: [] }, projects: { enabled: false } },
};

export async function nodeRed() {
  const cwd = scratchFolder();
  const settings = path.join(cwd, 'settings.js');
  fs.writeFileSync(settings, `module.exports = ${JSON.stringify(SETTINGS)};`);
  const program = path.join(nodeModules('apps/node-red'), 'node-red', 'red.js');
  const args = [program, '--userDir', cwd, '--settings', settings, '--no-telemetry'];
  const { origin } = await startServer(process.execPath, args, { cwd });
  return { url: `${origin}/` };
}
