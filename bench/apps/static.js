// The applications that are files alone.

import fs from 'node:fs';
import path from 'node:path';

import { serveFolder } from '../lib/http.js';
import { nodeModules, run } from '../lib/install.js';

/** @param {string} name */
const npmFolder = (name) => path.join(nodeModules('apps'), name);

/** @param {string} page */
async function rustDocs(page) {
  const folder = path.join(run('rustc', ['--print', 'sysroot']).trim(), 'share/doc/rust/html');
  const file = path.join(folder, page);
  if (!fs.existsSync(file)) {
    throw new Error(`${file} does not exist. Run \`rustup component add rust-docs\`.`);
  }
  const { origin } = await serveFolder(folder);
  return { url: `${origin}/${page}`, html: () => fs.readFileSync(file, 'utf8') };
}

export const vecDocs = () => rustDocs('std/vec/struct.Vec.html');
export const rustBook = () => rustDocs('book/ch04-01-what-is-ownership.html');

/** @param {string} example */
async function todoMvc(example) {
  const { origin, notFound } = await serveFolder(npmFolder('todomvc'));
  return { url: `${origin}/examples/${example}/`, notFound };
}

export const reactTodos = () => todoMvc('react');
/** The package was published without this example's libraries. */
export const brokenTodos = () => todoMvc('jquery');

export async function dashboard() {
  const webFonts = /<link\s+href="https:\/\/fonts\.[^>]*>/g;
  const { origin } = await serveFolder(npmFolder('startbootstrap-sb-admin-2'), (urlPath, body) =>
    urlPath.endsWith('.html') ? String(body).replace(webFonts, '') : body,
  );
  return { url: `${origin}/index.html` };
}

export async function jsonEditor() {
  const { origin } = await serveFolder(npmFolder('jsoneditor'));
  return { url: `${origin}/examples/07_json_schema_validation.html` };
}
