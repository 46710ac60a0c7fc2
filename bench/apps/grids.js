// A grid and a list of 10,000 records, of which only those in view are in the document.

import path from 'node:path';

import { folderHandler, serve } from '../lib/http.js';
import { BENCH, nodeModules } from '../lib/install.js';

/** @param {string} page */
async function servePage(page) {
  const modules = nodeModules('apps/grids');
  const pages = folderHandler(path.join(BENCH, 'apps', 'grids'));
  const packages = folderHandler(path.dirname(modules));
  const origin = await serve((request, response) =>
    (request.url?.startsWith('/node_modules/') ? packages : pages)(request, response),
  );
  return { url: `${origin}/${page}` };
}

export const agGrid = () => servePage('grid.html');
export const reactWindow = () => servePage('list.html');
