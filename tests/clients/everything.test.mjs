// The reference server answers through an empty chain as it does directly.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { PATIENCE_MS, newHome, pwproxy, repository } from './support.mjs';

const SERVER = [process.execPath, repository('node_modules/@modelcontextprotocol/server-everything/dist/index.js')];
const CLIENT = { name: 'tests', version: '1' };
const CAPABILITIES = { roots: {}, sampling: {}, elicitation: { form: {}, url: {} } };
const SESSION_TOOLS = ['create_new_session', 'list_sessions', 'resume_session'];
const DOCUMENT = 'demo://resource/static/document/features.md';
const TEMPLATE = 'demo://resource/dynamic/text/{resourceId}';
const ANSWERS = {
  'roots/list': { roots: [{ uri: 'file:///project', name: 'Project' }] },
  'sampling/createMessage': { role: 'assistant', model: 'none', stopReason: 'endTurn', content: { type: 'text', text: 'Blue.' } },
  'elicitation/create': { action: 'accept', content: { name: 'Tester', check: true, integer: 7, number: 0.1 } },
};

const call = (name, args = {}) => ['tools/call', { name, arguments: args }];
const complete = (ref, name, value, context) => ['completion/complete', { ref, argument: { name, value }, context }];
const team = { type: 'ref/prompt', name: 'completable-prompt' };

const ANSWERED = [
  ['ping'],
  call('echo', { message: 'two\nlines, é and 🙂' }),
  call('get-sum', { a: 0.1, b: 1e21 }),
  call('get-tiny-image'),
  ...['error', 'success', 'debug'].map((messageType) => call('get-annotated-message', { messageType, includeImage: true })),
  call('get-structured-content', { location: 'Chicago' }),
  call('get-resource-links', { count: 4 }),
  ...['Text', 'Blob'].map((resourceType) => call('get-resource-reference', { resourceType, resourceId: 3 })),
  call('get-roots-list'),
  call('trigger-sampling-request', { prompt: 'Name a colour.' }),
  call('trigger-elicitation-request'),
  call('trigger-url-elicitation', { url: 'http://127.0.0.1/consent', elicitationId: 'one' }),
  ['resources/list'],
  ['resources/templates/list'],
  ...[DOCUMENT, 'demo://resource/dynamic/text/1', 'demo://resource/dynamic/blob/2'].map((uri) => ['resources/read', { uri }]),
  ['prompts/list'],
  ['prompts/get', { name: 'simple-prompt' }],
  ['prompts/get', { name: 'args-prompt', arguments: { city: 'Austin', state: 'Texas' } }],
  ['prompts/get', { name: 'resource-prompt', arguments: { resourceType: 'Blob', resourceId: '5' } }],
  complete(team, 'department', 'S'),
  complete(team, 'name', '', { arguments: { department: 'Sales' } }),
  complete({ type: 'ref/resource', uri: TEMPLATE }, 'resourceId', '7'),
];

const REFUSED = [
  call('no-such-tool'),
  call('get-sum', { a: 'one' }),
  call('simulate-research-query', { topic: 'bolts' }),
  call('trigger-url-elicitation', { url: 'http://127.0.0.1/consent', errorPath: true }),
  ['resources/read', { uri: 'demo://nothing' }],
  ['prompts/get', { name: 'no-such-prompt' }],
  ['prompts/get', { name: 'args-prompt' }],
  complete({ type: 'ref/prompt', name: 'no-such-prompt' }, 'a', ''),
  ['no/such'],
];

/** Blanks what differs between two runs of the server: the time of day, also in a blob, and UUIDs. */
function steady(value) {
  const blank = (key, item) => {
    if (typeof item !== 'string') return item;
    const text = key === 'blob' ? Buffer.from(item, 'base64').toString() : item;
    return text.replace(/created at .*/, 'created at TIME').replace(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/, 'UUID');
  };
  return JSON.parse(JSON.stringify(value, blank));
}

async function connect({ cwd, env, atEnd }, [command, ...args]) {
  const client = new Client(CLIENT, { capabilities: CAPABILITIES });
  client.fallbackRequestHandler = async ({ method }) => ANSWERS[method];
  // Progress is read from the wire below. The SDK would complain of a token that it did not make.
  client.removeNotificationHandler('notifications/progress');
  const transport = new StdioClientTransport({ command, args, cwd, env, stderr: 'ignore' });
  const received = [];
  transport.onmessage = (message) => received.push(message);
  atEnd(() => client.close());
  await client.connect(transport, { timeout: PATIENCE_MS });

  const heard = (wanted) => received.filter(({ method }) => method === wanted).map(({ params }) => params);
  return {
    heard,
    /** `ResultSchema` lets every field through. */
    ask: (method, params) =>
      client.request({ method, params }, ResultSchema, { timeout: PATIENCE_MS }).then(
        (result) => ({ result }),
        ({ code, message, data }) => ({ error: { code, message, data } }),
      ),
    async hears(method, matches = () => true) {
      for (const deadline = Date.now() + PATIENCE_MS; !heard(method).some(matches); await sleep(25)) {
        assert.ok(Date.now() < deadline, `gave up waiting for ${method}`);
      }
      return heard(method).find(matches);
    },
  };
}

test('server-everything answers through an empty chain as it does directly', async (t) => {
  const home = newHome(t);
  const pipeline = join(home.cwd, 'empty.toml');
  writeFileSync(pipeline, '');
  const direct = await connect(home, SERVER);
  const proxied = await connect(home, [pwproxy, '--pipeline', pipeline, '--', ...SERVER]);

  /** Does the same on both sides, and returns the outcome that they agree on. */
  async function alike(act) {
    const [expected, actual] = await Promise.all([act(direct), act(proxied)]);
    assert.deepEqual(steady(actual), steady(expected));
    return expected;
  }

  // The server adds tools after the handshake, and asks for the roots last.
  await Promise.all([direct, proxied].map((side) => side.hears('roots/list')));

  await t.test('the handshake, but for tasks and the name of the server', async () => {
    // It is asked again, since the proxy's first answer does not wait for a server that starts slowly.
    const params = { protocolVersion: '2025-11-25', capabilities: CAPABILITIES, clientInfo: CLIENT };
    const [expected, actual] = await Promise.all([direct, proxied].map(async ({ ask }) => (await ask('initialize', params)).result));
    delete expected.capabilities.tasks;
    assert.deepEqual({ ...actual, serverInfo: expected.serverInfo }, expected);
  });

  await t.test('tools/list, but for tasks, the session tools and their argument', async () => {
    const { tools } = (await proxied.ask('tools/list')).result;
    assert.deepEqual(tools.splice(-SESSION_TOOLS.length).map(({ name }) => name), SESSION_TOOLS);
    for (const tool of tools) delete tool.inputSchema.properties.session_id;
    const expected = (await direct.ask('tools/list')).result.tools;
    for (const tool of expected) delete tool.execution;
    assert.deepEqual(tools, expected);
  });

  for (const [requests, fails] of [[ANSWERED, false], [REFUSED, true]]) {
    for (const [method, params] of requests) {
      await t.test(`${method} ${JSON.stringify(params ?? {})}`, async () => {
        const { result, error } = await alike((side) => side.ask(method, params));
        assert.equal(Boolean(error ?? result.isError), fails, JSON.stringify(error ?? result));
      });
    }
  }

  await t.test('what the server asked of the client', async () => {
    for (const asked of ['sampling/createMessage', 'elicitation/create']) {
      // The proxy adds a progress token of its own, and spells out the default mode.
      const requests = await alike((side) => side.heard(asked).map(({ _meta, ...params }) => ({ mode: 'form', ...params })));
      assert.notEqual(requests.length, 0);
    }
  });

  await t.test('progress', async () => {
    const [method, params] = call('trigger-long-running-operation', { duration: 0.3, steps: 3 });
    const [, progress] = await alike(async (side) => [
      await side.ask(method, { ...params, _meta: { progressToken: 'mine' } }),
      side.heard('notifications/progress'),
    ]);
    assert.equal(progress.length, 3);
  });

  await t.test('a subscription, and the log at the level that was set', async () => {
    const isAboutDocument = ({ data }) => String(data).includes(DOCUMENT);
    const { log } = await alike(async ({ ask, hears, heard }) => {
      const replies = [await ask('logging/setLevel', { level: 'info' }), await ask('resources/subscribe', { uri: DOCUMENT })];
      await hears('notifications/message', isAboutDocument);
      replies.push(await ask(...call('toggle-subscriber-updates')));
      const update = await hears('notifications/resources/updated');
      replies.push(await ask('logging/setLevel', { level: 'error' }), await ask('resources/unsubscribe', { uri: DOCUMENT }));
      replies.push(await ask(...call('toggle-subscriber-updates')));
      return { replies, update, log: heard('notifications/message').filter(isAboutDocument) };
    });
    // The line about unsubscribing is below the level.
    assert.equal(log.length, 1);
  });
});
