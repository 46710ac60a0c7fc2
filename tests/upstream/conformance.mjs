// Servers for the MCP conformance suite to be run against: conformance.mjs NAME stdio|http
//
// `everything` is the protocol's reference server. It lacks the tools that most scenarios call, so
// `scenarios` offers those. Over HTTP it prints its URL.

import { randomUUID } from 'node:crypto';
import http from 'node:http';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==';
const text = (value) => ({ type: 'text', text: value });
const image = { type: 'image', data: PIXEL, mimeType: 'image/png' };
const resource = (uri) => ({ type: 'resource', resource: { uri, mimeType: 'text/plain', text: 'A resource.' } });
const said = (...contents) => ({ messages: contents.map((content) => ({ role: 'user', content })) });
const titled = (...values) => values.map((value) => ({ const: value, title: value.toUpperCase() }));

function scenarios() {
  const capabilities = { tools: {}, prompts: {}, resources: { subscribe: true }, logging: {}, completions: {} };
  const server = new Server({ name: 'scenarios', version: '1' }, { capabilities });
  const elicit = (properties) => async (_, extra) => {
    const params = { message: 'Tell me.', requestedSchema: { type: 'object', properties } };
    return [text(JSON.stringify(await server.elicitInput(params, { relatedRequestId: extra.requestId })))];
  };
  const notifyThrice = (method, params) => async (request, extra) => {
    for (const step of [0, 50, 100]) await extra.sendNotification({ method, params: params(step, request) });
    await new Promise((resolve) => setTimeout(resolve, 100));
    return [text('Done.')];
  };
  const tools = {
    test_simple_text: () => [text('Text.')],
    test_image_content: () => [image],
    test_audio_content: () => [{ type: 'audio', data: 'UklGRg==', mimeType: 'audio/wav' }],
    test_embedded_resource: () => [resource('test://embedded')],
    test_multiple_content_types: () => [text('Three.'), image, resource('test://mixed')],
    test_error_handling: () => [text('It failed.')],
    test_tool_with_logging: notifyThrice('notifications/message', (step) => ({ level: 'info', data: `at ${step}` })),
    test_tool_with_progress: notifyThrice('notifications/progress', (progress, { _meta }) => ({ ..._meta, progress, total: 100 })),
    test_sampling: async ({ arguments: { prompt } }, { requestId: relatedRequestId }) => [
      (await server.createMessage({ ...said(text(prompt)), maxTokens: 9 }, { relatedRequestId })).content,
    ],
    test_elicitation: elicit({ username: { type: 'string' }, email: { type: 'string' } }),
    test_elicitation_sep1034_defaults: elicit({
      name: { type: 'string', default: 'John Doe' },
      age: { type: 'integer', default: 30 },
      score: { type: 'number', default: 95.5 },
      status: { type: 'string', enum: ['active', 'inactive', 'pending'], default: 'active' },
      verified: { type: 'boolean', default: true },
    }),
    test_elicitation_sep1330_enums: elicit({
      untitledSingle: { type: 'string', enum: ['option1', 'option2'] },
      titledSingle: { type: 'string', oneOf: titled('value1', 'value2') },
      legacyEnum: { type: 'string', enum: ['opt1', 'opt2'], enumNames: ['One', 'Two'] },
      untitledMulti: { type: 'array', items: { type: 'string', enum: ['option1', 'option2'] } },
      titledMulti: { type: 'array', items: { anyOf: titled('value1', 'value2') } },
    }),
  };
  const prompts = {
    test_simple_prompt: () => said(text('Hello.')),
    test_prompt_with_arguments: (given) => said(text(JSON.stringify(given))),
    test_prompt_with_embedded_resource: ({ resourceUri }) => said(resource(resourceUri), text('Read it.')),
    test_prompt_with_image: () => said(image, text('Look at it.')),
  };
  const described = (names, rest) => Object.keys(names).map((name) => ({ name, description: name, ...rest }));
  const methods = {
    'tools/list': () => ({ tools: described(tools, { inputSchema: { type: 'object' } }) }),
    'tools/call': async (params, extra) => ({
      content: await tools[params.name](params, extra),
      isError: params.name === 'test_error_handling',
    }),
    'prompts/list': () => ({ prompts: described(prompts) }),
    'prompts/get': (params) => prompts[params.name](params.arguments),
    'resources/list': () => ({ resources: [{ uri: 'test://static-text', name: 'text', description: 'Text' }] }),
    'resources/read': ({ uri }) => ({
      contents: [uri.endsWith('binary') ? { uri, mimeType: 'image/png', blob: PIXEL } : { uri, mimeType: 'text/plain', text: uri }],
    }),
    'resources/subscribe': () => ({}),
    'resources/unsubscribe': () => ({}),
    'completion/complete': () => ({ completion: { values: [] } }),
  };
  server.fallbackRequestHandler = async ({ method, params }, extra) => methods[method](params, extra);
  return server;
}

const [name, over] = process.argv.slice(2);
const reference = name === 'everything' && (await import('@modelcontextprotocol/server-everything/dist/server/index.js'));
const create = () => (reference ? reference.createServer().server : scenarios());

if (over === 'stdio') {
  await create().connect(new StdioServerTransport());
  process.stdin.on('end', () => process.exit());
} else {
  const transports = new Map();
  const site = http.createServer(async (request, response) => {
    let transport = transports.get(request.headers['mcp-session-id']);
    if (!transport) {
      const onsessioninitialized = (id) => transports.set(id, transport);
      transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID, onsessioninitialized });
      await create().connect(transport);
    }
    await transport.handleRequest(request, response);
  });
  site.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${site.address().port}/mcp`));
}
