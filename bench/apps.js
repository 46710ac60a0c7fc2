// Serves every application on loopback and prints its URL, until Ctrl-C.

import { agGrid, reactWindow } from './apps/grids.js';
import { jupyterLab } from './apps/jupyterlab.js';
import { miniWob } from './apps/miniwob.js';
import { nodeRed } from './apps/node-red.js';
import { datasette, djangoAdmin, swaggerUi } from './apps/python.js';
import {
  brokenTodos,
  dashboard,
  jsonEditor,
  reactTodos,
  rustBook,
  vecDocs,
} from './apps/static.js';
import { tables } from './apps/tables.js';

/** @type {Record<string, () => Promise<{url: string, username?: string, password?: string}>>} */
const APPS = {
  admin: djangoAdmin,
  docs: vecDocs,
  todos: reactTodos,
  swagger: swaggerUi,
  broken: brokenTodos,
  book: rustBook,
  dashboard,
  datasette,
  editor: jsonEditor,
  miniwob: miniWob,
  'node-red': nodeRed,
  jupyterlab: jupyterLab,
  grid: agGrid,
  list: reactWindow,
  tables,
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(APPS);
if (!names.every((name) => Object.hasOwn(APPS, name))) {
  console.error(`Usage: node bench/apps.js [${Object.keys(APPS).join(' | ')}]...`);
  process.exit(2);
}
try {
  for (const name of names) {
    const { url, username, password } = await APPS[name]();
    console.log(`${name.padEnd(10)} ${url}${username ? ` (${username}, ${password})` : ''}`);
  }
} catch (error) {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exit(2);
}
