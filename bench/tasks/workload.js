// The five tasks. Each is done by the agent, and then checked by means that the agent lacks.

import assert from 'node:assert/strict';

import { djangoAdmin, swaggerUi } from '../apps/python.js';
import { brokenTodos, reactTodos, vecDocs } from '../apps/static.js';
import { all, checkboxBeside, isShown, phrase, ref, runTogether } from './reading.js';

/** @typedef {import('./agent.js').Agent} Agent */

/**
 * One attempt at a task, from its starting state.
 * @typedef {object} Attempt
 * @property {(agent: Agent) => Promise<string[]>} perform Returns the agent's answers.
 * @property {(answers: string[], driver: import('./agent.js').Driver) => Promise<void> | void} check
 * @property {string} [password] One that the task types.
 */

/** @typedef {() => Promise<Attempt>} Task */

/**
 * @param {string} url
 * @returns {import('./agent.js').Step}
 */
const navigate = (url) => ({ action: 'navigate', url, loads: true });

export const EDIT_CONFIRMATION = 'was changed successfully';

/** @returns {Promise<Task>} */
async function edit() {
  const site = await djangoAdmin();
  const [user, email] = ['user217', 'changed@example.org'];

  /** @param {Agent} agent */
  async function perform(agent) {
    await agent.act(navigate(site.url));
    const [username, password, logIn] = await agent.need(
      'the login form',
      all(ref(/textbox "Username/), ref(/textbox "Password/), ref(/button "Log in"/)),
      { pattern: /Username|Password|Log in/ },
    );
    const fields = [
      { ref: username, name: 'Username', text: site.username },
      { ref: password, name: 'Password', text: site.password },
    ];
    await agent.act({ action: 'fill', fields }, { action: 'click', ref: logIn, loads: true });

    const users = await agent.need('Users', ref(/link "Users"/), { pattern: /Users/ });
    await agent.act({ action: 'click', ref: users, loads: true });

    const box = await agent.need('the search box', ref(/textbox "Search"/), { pattern: /Search/ });
    await agent.act({ action: 'type', ref: box, text: user, submit: true, loads: true });

    const row = await agent.need(user, ref(/link "user217"/), { pattern: /link "user217/ });
    await agent.act({ action: 'click', ref: row, loads: true });

    const [field, save] = await agent.need(
      'the form',
      all(ref(/textbox "Email/), ref(/button "Save"/)),
      { pattern: /Email|Save/ },
    );
    await agent.act(
      { action: 'type', ref: field, text: email },
      { action: 'click', ref: save, loads: true },
    );

    const pattern = new RegExp(EDIT_CONFIRMATION);
    return [await agent.need('the message', phrase(pattern), { pattern })];
  }

  return async () => {
    site.reset();
    const check = () => assert.equal(site.storedEmail(user), email);
    return { perform, check, password: site.password };
  };
}

/** @returns {Promise<Task>} */
async function fact() {
  const docs = await vecDocs();

  /** @param {string} text */
  const signature = (text) =>
    /(\d+\.\d+\.\d+)\D{0,40}?pubfnpop_if\([^)]*\)[^)]*\)->(\w+<\w+>)/
      .exec(runTogether(text))
      ?.slice(1);

  /** @param {Agent} agent */
  async function perform(agent) {
    await agent.act(navigate(docs.url));
    return agent.need('the version and signature of pop_if', signature, {
      pattern: /pop_if/,
      passage: /link "pop_if"/,
    });
  }

  /** @param {string[]} answers */
  function check([version, returned]) {
    const section = /id="method\.pop_if".*?<\/section>/s.exec(docs.html())?.[0] ?? '';
    const words = section
      .replace(/<[^>]*>/g, '')
      .replaceAll('&lt;', '<')
      .replaceAll('&gt;', '>');
    assert.equal(version, /Stable since Rust version ([\d.]+)/.exec(section)?.[1]);
    assert.equal(returned, words.split('->').at(-1)?.trim());
  }

  return async () => ({ perform, check });
}

/** @returns {Promise<Task>} */
async function todos() {
  const titles = ['buy milk', 'walk dog', 'pay rent'];
  const done = titles[1];
  const left = titles.filter((title) => title !== done);

  /** @param {string} text */
  const twoLeft = (text) =>
    titles.every((title) => isShown(text, title) === left.includes(title)) ? left : undefined;

  // The list is kept per origin, so a new port starts empty.
  return async () => {
    const { url } = await reactTodos();
    return {
      async perform(agent) {
        await agent.act(navigate(url));
        const box = await agent.need('the text box', ref(/textbox/), { pattern: /textbox/ });
        await agent.act(
          ...titles.map((text) => ({
            action: /** @type {const} */ ('type'),
            ref: box,
            text,
            submit: true,
          })),
        );
        const [checkbox, active] = await agent.need(
          'the checkbox and the filter',
          all(checkboxBeside(done), ref(/link "Active"/)),
          { pattern: /walk dog|Active/, linesBefore: 2 },
        );
        await agent.act({ action: 'click', ref: checkbox }, { action: 'click', ref: active });
        return agent.need('the two left', twoLeft, { pattern: new RegExp(titles.join('|')) });
      },
      async check(answers, driver) {
        const labels = "[...document.querySelectorAll('#todo-list label')]";
        const listed = await driver.evaluate(`'<' + ${labels}.map(l => l.innerText) + '>'`);
        assert.ok(listed.includes(`<${answers}>`), `the page lists ${listed}`);
      },
    };
  };
}

/** @returns {Promise<Task>} */
async function api() {
  const swagger = await swaggerUi();
  // The agent is given only the encoded form, so it can know the body only by reading it.
  const body = 'hello from httpbin';
  const encoded = Buffer.from(body).toString('base64url');
  const path = `/base64/${encoded}`;

  /** @param {Agent} agent */
  async function perform(agent) {
    await agent.act(navigate(swagger.url));
    const operation = await agent.need('the operation', ref(/button "GET \W*base64/), {
      pattern: /GET .*base64/,
    });
    await agent.act({ action: 'click', ref: operation });

    const tryIt = await agent.need('Try it out', ref(/button "Try it out"/), {
      pattern: /Try it out/,
    });
    await agent.act({ action: 'click', ref: tryIt });

    const [value, execute] = await agent.need(
      'the field and Execute',
      all(ref(/textbox "value"/), ref(/button "Execute"/)),
      { pattern: /textbox "value|Execute/ },
    );
    await agent.act(
      { action: 'type', ref: value, text: encoded },
      { action: 'click', ref: execute },
    );

    return [await agent.need('the body', phrase(new RegExp(body)), { pattern: /Response body/ })];
  }

  return async () => {
    const before = swagger.timesRequested(path);
    return { perform, check: () => assert.equal(swagger.timesRequested(path), before + 1) };
  };
}

/** @returns {Promise<Task>} */
async function bug() {
  /** @param {string} text */
  const missingScript = (text) =>
    text
      .split('\n')
      .filter((line) => /\b404\b/.test(line))
      .map(phrase(/[\w./-]*\/jquery\.js/))
      .find(Boolean);

  return async () => {
    const { url, notFound } = await brokenTodos();
    return {
      async perform(agent) {
        await agent.act(navigate(url));
        return agent.need(
          'the 404 and the ReferenceError',
          all(missingScript, phrase(/ReferenceError: (\w+) is not defined/)),
          { pattern: /404|Error/, inConsole: true },
        );
      },
      async check([script, undefinedName], driver) {
        const refused = [...notFound].some(
          (path) => script.endsWith(path) || path.endsWith(script),
        );
        assert.ok(refused, `the server sent no 404 for ${script}`);
        assert.match(await driver.evaluate(`'<' + typeof ${undefinedName} + '>'`), /<undefined>/);
      },
    };
  };
}

/** Each starts its application. */
export const TASKS = { edit, fact, todos, api, bug };
