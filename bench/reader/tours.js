// The pages of each application on which pwproxy's tree is compared with upstream's snapshot.

import { agGrid, reactWindow } from '../apps/grids.js';
import { jupyterLab } from '../apps/jupyterlab.js';
import { miniWob, STILL_EPISODE } from '../apps/miniwob.js';
import { nodeRed } from '../apps/node-red.js';
import { datasette, djangoAdmin, swaggerUi } from '../apps/python.js';
import {
  brokenTodos,
  dashboard,
  jsonEditor,
  reactTodos,
  rustBook,
  vecDocs,
} from '../apps/static.js';

/**
 * Targets are selectors, so that a tour does not depend on the tree that it is there to check.
 * @typedef {object} Guide
 * @property {(url: string) => Promise<unknown>} open
 * @property {(selector: string) => Promise<unknown>} click
 * @property {(selector: string, text: string) => Promise<unknown>} enter Types, and presses Enter.
 * @property {(code: string) => Promise<unknown>} evaluate
 * @property {(name: string, shown?: string) => Promise<void>} compare Once that selector is shown.
 */

/** @typedef {(guide: Guide) => Promise<void>} Tour */

const MINIWOB_PAGES = [
  'book-flight',
  'choose-list',
  'click-checkboxes',
  'click-pie',
  'click-tab-2',
  'drag-items',
  'email-inbox',
  'navigate-tree',
  'read-table',
  'social-media',
  'text-editor',
  'use-slider',
];

/**
 * @param {() => Promise<{url: string}>} start
 * @param {string} [shown]
 * @returns {Tour}
 */
const onePage = (start, shown) => async (guide) => {
  await guide.open((await start()).url);
  await guide.compare('first page', shown);
};

/** @type {Record<string, Tour>} */
export const TOURS = {
  async admin(guide) {
    const { url, username, password } = await djangoAdmin();
    await guide.open(url);
    await guide.compare('login');
    await guide.evaluate(`() => { document.querySelector('#id_username').value = '${username}' }`);
    await guide.enter('#id_password', password);
    await guide.compare('index', '#user-tools');
    await guide.open(`${url}auth/user/`);
    await guide.compare('users');
    await guide.open(`${url}auth/user/2/change/`);
    await guide.compare('a user');
  },

  async docs(guide) {
    const { url } = await vecDocs();
    await guide.open(url);
    await guide.compare('Vec');
    await guide.open(new URL('index.html', url).href);
    await guide.compare('its module');
  },

  async todos(guide) {
    await guide.open((await reactTodos()).url);
    await guide.compare('empty', '#new-todo');
    for (const title of ['buy milk', 'walk dog']) await guide.enter('#new-todo', title);
    await guide.click('#todo-list li:first-child .toggle');
    await guide.compare('one of two done', '#clear-completed');
  },

  async swagger(guide) {
    await guide.open((await swaggerUi()).url);
    await guide.compare('operations', '.opblock');
    await guide.click('[data-path="/base64/{value}"]');
    await guide.compare('one expanded', '.try-out__btn');
    await guide.click('.try-out__btn');
    await guide.compare('its form', '.execute');
  },

  broken: onePage(brokenTodos),
  book: onePage(rustBook),
  dashboard: onePage(dashboard),
  datasette: onePage(datasette),
  editor: onePage(jsonEditor, '.jsoneditor-field'),

  async 'node-red'(guide) {
    await guide.open((await nodeRed()).url);
    await guide.compare('editor', '.red-ui-tab.active .red-ui-tab-label');
    await guide.click('#red-ui-header-button-sidemenu');
    await guide.compare('menu', '#menu-item-import');
    await guide.click('#menu-item-import');
    await guide.compare('dialog', '#red-ui-clipboard-dialog-import-text');
  },

  async jupyterlab(guide) {
    await guide.open((await jupyterLab()).url);
    const notebook = '.jp-LauncherCard[data-category="Notebook"]';
    await guide.compare('launcher', notebook);
    await guide.click(notebook);
    await guide.compare('notebook', '.jp-Notebook .cm-content');
  },

  async grid(guide) {
    await guide.open((await agGrid()).url);
    await guide.compare('top', '.ag-cell');
    await guide.click('[row-index="2"] input[aria-label*="row selection"]');
    await guide.compare('a row selected', '.ag-row-selected');
  },

  async list(guide) {
    await guide.open((await reactWindow()).url);
    await guide.compare('top', '[role=listitem]');
    await guide.evaluate("() => { document.querySelector('[role=list]').scrollTop = 150000 }");
    await guide.compare('middle', '[aria-posinset="5005"]');
  },

  async miniwob(guide) {
    const { pages } = await miniWob();
    for (const name of MINIWOB_PAGES) {
      await guide.open(pages[name]);
      await guide.evaluate(STILL_EPISODE);
      await guide.compare(name);
    }
  },
};
