// The applications that are written in Python.

import path from 'node:path';

import { scratchFolder } from '../lib/cleanup.js';
import { serveFolder } from '../lib/http.js';
import { BENCH, nodeModules, python, run } from '../lib/install.js';
import { startServer } from './server.js';

/** @param {string} name */
const script = (name) => path.join(BENCH, 'apps', name);

/**
 * @param {string[]} args
 * @param {string} cwd
 */
const startPython = (args, cwd) => startServer(python(), args, { cwd, env: pythonEnvironment() });

/** Compiled modules go to the cache, not beside the scripts. */
export function pythonEnvironment(interpreter = python()) {
  return { ...process.env, PYTHONPYCACHEPREFIX: path.join(interpreter, '..', '..', 'bytecode') };
}

export async function djangoAdmin() {
  const cwd = scratchFolder();
  const { origin } = await startPython([script('django_admin.py')], cwd);
  /** @param {string[]} args */
  const database = (...args) => run(python(), [script('django_database.py'), ...args], { cwd });
  return {
    url: `${origin}/admin/`,
    username: 'admin',
    password: 'correct-horse-battery',
    /** @param {string} username */
    storedEmail: (username) => database('email', username).trim(),
    /** Logs everyone out, and undoes edits to addresses. */
    reset: () => void database('reset'),
  };
}

/** Swagger UI on httpbin, in place of the outside host that it names. */
export async function swaggerUi() {
  const api = await startPython([script('httpbin_api.py')], scratchFolder());
  const specUrl = `${api.origin}/spec.json`;
  const folder = path.join(nodeModules('apps'), 'swagger-ui-dist');
  const { origin } = await serveFolder(folder, (urlPath, body) => {
    if (urlPath !== '/swagger-initializer.js') return body;
    return String(body).replace(/url: "https:.*?"/, `url: "${specUrl}", validatorUrl: null`);
  });
  return {
    url: `${origin}/`,
    /** @param {string} urlPath */
    timesRequested: (urlPath) =>
      api
        .output()
        .split(/\r?\n/)
        .filter((line) => line === urlPath).length,
  };
}

export async function datasette() {
  const cwd = scratchFolder();
  run(python(), [script('catalogue.py')], { cwd, env: pythonEnvironment() });
  const args = ['-m', 'datasette', 'unicode.db', '--host', '127.0.0.1', '--port', '0'];
  const { origin } = await startPython(args, cwd);
  return { url: `${origin}/unicode/characters` };
}
