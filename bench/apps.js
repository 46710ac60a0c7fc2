// Serves every application on loopback and prints its URL, until Ctrl-C.

import { datasette, djangoAdmin, swaggerUi } from './apps/python.js';
import {
  brokenTodos,
  dashboard,
  jsonEditor,
  reactTodos,
  rustBook,
  vecDocs,
} from './apps/static.js';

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
