// The applications that are written in Python.

import path from 'node:path';

import { scratchFolder, startProcess } from '../lib/cleanup.js';
import { serveFolder } from '../lib/http.js';
import { BENCH, nodeModules, python, run } from '../lib/install.js';

/** @param {string} name */
const script = (name) => path.join(BENCH, 'apps', name);

/**
 * Runs a Python server, and waits for it to print its origin.
 * @param {string[]} args
 * @param {string} cwd
 * @returns {Promise<{origin: string, output: () => string}>}
 */
function startServer(args, cwd) {
  const child = startProcess(python(), args, { cwd, env: pythonEnvironment() });
  let output = '';
  return new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        output += chunk;
        const origin = /(http:\/\/127\.0\.0\.1:\d+)\s/.exec(output)?.[1];
        if (origin) resolve({ origin, output: () => output });
      });
    }
    child.on('error', reject);
    child.on('exit', () => reject(new Error(`python ${args.join(' ')} ended:\n${output}`)));
  });
}

/** Compiled modules go to the cache, not beside the scripts. */
function pythonEnvironment() {
  return { ...process.env, PYTHONPYCACHEPREFIX: path.join(python(), '..', '..', 'bytecode') };
}

export async function djangoAdmin() {
  const cwd = scratchFolder();
  const { origin } = await startServer([script('django_admin.py')], cwd);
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
  const api = await startServer([script('httpbin_api.py')], scratchFolder());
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
  const { origin } = await startServer(args, cwd);
  return { url: `${origin}/unicode/characters` };
}
