// Two tasks in full applications. Each attempt gets a new server, which its outcome is checked at.

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

import { jupyterLab } from '../apps/jupyterlab.js';
import { nodeRed } from '../apps/node-red.js';
import { phrase, ref, refAfter, refUnder } from './reading.js';

/** @typedef {import('./agent.js').Agent} Agent */
/** @typedef {import('./workload.js').Task} Task */

const SAVE_PATIENCE_MS = 10_000;
const SAVE_POLL_MS = 100;

/**
 * @param {string} path
 * @param {string} base
 * @returns {Promise<any>}
 */
async function fetchJson(path, base) {
  const response = await fetch(new URL(path, base));
  assert.ok(response.ok, `the server answered ${response.status} for ${path}`);
  return response.json();
}

/**
 * Its calls are pwproxy's own: no peer can drop a node at an offset in the canvas.
 * @type {Task}
 */
async function flow() {
  const { url } = await nodeRed();
  const payload = 'hello from the bench';
  const DRAWN = { inject: /"timestamp".*draggable/, debug: /"debug 1".*draggable/ };

  /** @param {Agent} agent */
  async function perform(agent) {
    /** @type {(what: string, line: RegExp) => Promise<string>} */
    const find = (what, line) => agent.need(what, ref(line), { pattern: line });
    /** @type {(what: string, line: RegExp) => Promise<void>} */
    const click = async (what, line) => agent.act({ action: 'click', ref: await find(what, line) });
    /** @type {(node: RegExp, part: RegExp) => Promise<string>} */
    const partOf = (node, part) =>
      agent.need(`${part} of ${node}`, refUnder(node, part), { pattern: node });
    /** @type {(startTarget: string, endTarget: string, endOffset?: number[]) => Promise<void>} */
    const drag = (startTarget, endTarget, endOffset) =>
      agent.call({ name: 'browser_drag', args: { startTarget, endTarget, endOffset } });

    await agent.act({ action: 'navigate', url, loads: true });
    await agent.waitFor('inject');
    const canvas = /chart.*scrollable/;
    await drag(await find('inject', /"inject"/), await find('the canvas', canvas), [150, 100]);
    await drag(await find('debug', /"debug".*draggable/), await find('the canvas', canvas), [450, 100]);
    await drag(await partOf(DRAWN.inject, /output/), await partOf(DRAWN.debug, /input/));

    const target = await find('the inject node', DRAWN.inject);
    await agent.call({ name: 'browser_click', args: { target, doubleClick: true } });
    await click("the payload's type", /button "timestamp"/);
    await click('the type string', /link "string"/);
    const field = await agent.need('the payload', refAfter(/button "string"/, /textbox/), {
      pattern: /button "string"/,
    });
    await agent.act({ action: 'type', ref: field, text: payload });
    await click('Done', /button "Done"/);
    await click('Deploy', /link "Deploy"/);

    const renamed = new RegExp(`"${payload}".*draggable`);
    await agent.act({ action: 'click', ref: await partOf(renamed, /button/) });
    await click('the debug tab', /link "(de)?bug"/);
    const message = phrase(/msg\.payload.*\n.*?"(.+?)\\?"/);
    return [await agent.need('the message', message, { pattern: /msg\.payload/ })];
  }

  return {
    perform,
    async check([message], driver) {
      /** @type {{id: string, type: string, payload?: string, wires?: string[][]}[]} */
      const nodes = await fetchJson('/flows', url);
      const [inject, debug] = ['inject', 'debug'].map((type) => nodes.find((node) => node.type === type));
      assert.equal(inject?.payload, payload);
      assert.deepEqual(inject?.wires, [[debug?.id]]);
      assert.equal(message, payload);
      // Only the running flow sends messages to the sidebar.
      const sidebar = "document.querySelector('.red-ui-debug-msg-payload').innerText";
      assert.ok((await driver.evaluate(sidebar)).includes(payload), 'the sidebar has no message');
    },
  };
}

/** @type {Task} */
async function notebook() {
  const { url } = await jupyterLab();
  const [name, code] = ['product.ipynb', "print('total', 1234 * 5678)"];

  /** @param {Agent} agent */
  async function perform(agent) {
    /** @type {(what: string, line: RegExp) => Promise<void>} */
    const click = async (what, line) =>
      agent.act({ action: 'click', ref: await agent.need(what, ref(line), { pattern: line }) });

    await agent.act({ action: 'navigate', url, loads: true });
    await agent.waitFor('Markdown File');
    const python = await agent.need('the launcher', refAfter(/heading "Notebook"/, /button/), {
      pattern: /heading "Notebook"|button "Python 3/,
    });
    await agent.act({ action: 'click', ref: python });

    // A cell that is run while the kernel starts is not queued.
    await agent.waitFor('| Idle');
    const cell = await agent.need('the cell', refAfter(/feed "Cells"/, /textbox/), {
      pattern: /feed "Cells"|textbox/,
    });
    await agent.act({ action: 'type', ref: cell, text: code }, { action: 'press', key: 'Shift+Enter' });
    await agent.waitFor('[1]:');
    const total = await agent.need('the result', phrase(/total (\d+)/), { pattern: /total [0-9]/ });

    await click('the File menu', /menuitem "File"/);
    await click('Rename', /menuitem "Rename Notebook/);
    const oldName = /textbox.*: Untitled/;
    const field = await agent.need('the name', ref(oldName), { pattern: oldName });
    await agent.act({ action: 'type', ref: field, text: name, submit: true });
    await click('Save', /button "Save and create/);
    return [total];
  }

  /** The save may still be on its way when the last reply has come. */
  async function savedCell() {
    for (let waited = 0; ; waited += SAVE_POLL_MS) {
      const [cell] = (await fetchJson(`/api/contents/${name}`, url)).content.cells;
      if (cell?.source || waited >= SAVE_PATIENCE_MS) return cell;
      await sleep(SAVE_POLL_MS);
    }
  }

  return {
    perform,
    async check([total]) {
      const cell = await savedCell();
      assert.equal(cell?.source, code);
      assert.equal(cell.outputs[0]?.text, `total ${total}\n`);
      /** @type {{content: {name: string}[]}} */
      const { content } = await fetchJson('/api/contents', url);
      assert.deepEqual(
        content.map((file) => file.name),
        [name],
      );
    },
  };
}

export const APPLICATION_TASKS = { flow, notebook };
