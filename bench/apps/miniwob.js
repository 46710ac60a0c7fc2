// MiniWoB++'s pages, and an index of them.

import fs from 'node:fs';
import path from 'node:path';

import { folderHandler, serve } from '../lib/http.js';
import { pythonFiles } from '../lib/install.js';

/** Long enough for what an episode's start animates or sets a short timer for. */
const LEAD_IN_MS = 300;

/**
 * A function for `browser_evaluate`. It starts a seeded episode and then stops the page's timers,
 * so that the episode never runs out and every look sees the same page.
 */
export const STILL_EPISODE = `async () => {
  Math.seedrandom('pwproxy');
  core.startEpisodeReal();
  await new Promise((resolve) => setTimeout(resolve, ${LEAD_IN_MS}));
  for (let id = setTimeout(() => {}); id > 0; id--) clearTimeout(id);
  for (let id = requestAnimationFrame(() => {}); id > 0; id--) cancelAnimationFrame(id);
}`;

export async function miniWob() {
  const folder = path.join(pythonFiles('apps/miniwob'), 'miniwob', 'html');
  const names = fs.readdirSync(path.join(folder, 'miniwob')).map((file) => path.parse(file).name);
  const links = names.map((name) => `<li><a href="/miniwob/${name}.html">${name}</a>`);
  const files = folderHandler(folder);
  const origin = await serve((request, response) => {
    if (request.url !== '/') return files(request, response);
    response.writeHead(200, { 'content-type': 'text/html' });
    response.end(`<title>MiniWoB++</title><ul>${links.join('')}</ul>`);
  });
  return {
    url: `${origin}/`,
    pages: Object.fromEntries(names.map((name) => [name, `${origin}/miniwob/${name}.html`])),
  };
}
