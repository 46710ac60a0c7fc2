// A stand-in MCP server, for faults that the real upstream cannot be made to have, and for load.
//
// Flags: --banner, --fragments, --stubborn (ignores SIGTERM and the end of its input),
// --die-if=FILE (exits at once while FILE exists), --wait-for=FILE (is silent until FILE exists).

const fs = require('node:fs');
const { createInterface } = require('node:readline');

const flag = (name) => process.argv.find((word) => word.startsWith(`--${name}`));
const fileOf = (name) => flag(name)?.split('=')[1];
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const appears = async (file) => {
  while (!fs.existsSync(file)) await sleep(10);
};
const text = (value) => ({ content: [{ type: 'text', text: value }] });

function send(message) {
  const line = Buffer.from(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const size = flag('fragments') ? 7 : line.length;
  for (let at = 0; at < line.length; at += size) process.stdout.write(line.subarray(at, at + size));
}

/** Every tool call and cancellation so far. */
const heard = [];
const asked = new Map();
const never = () => new Promise(() => {});

const tools = {
  echo: (args) => text(JSON.stringify(args)),
  big: ({ bytes, line = 'A line of a large reply.\n' }) => text(line.repeat(bytes / line.length + 1).slice(0, bytes)),
  verbatim: (result) => result,
  heard: () => text(JSON.stringify(heard)),
  pid: () => text(String(process.pid)),
  async hold({ until, mark }) {
    if (mark) fs.writeFileSync(mark, '');
    send({ method: 'notifications/message', params: { level: 'info', data: 'holding' } });
    await (until ? appears(until) : never());
    return text('released');
  },
  crash() {
    process.stderr.write('crashing as asked\n');
    process.exit(3);
  },
  fail() {
    throw { code: -32602, message: 'refused by upstream', data: { why: 1 } };
  },
  progress(_, { params }) {
    for (const progress of [1, 2]) {
      send({ method: 'notifications/progress', params: { progressToken: params._meta?.progressToken, progress } });
    }
    send({ method: 'notifications/message', params: { level: 'info', data: 'a log line' } });
    return text('done');
  },
  add_tool({ name }) {
    tools[name] = () => text(`this is ${name}`);
    send({ method: 'notifications/tools/list_changed' });
    return text('added');
  },
  async roots() {
    const id = `asked-${asked.size}`;
    send({ id, method: 'roots/list' });
    return text(JSON.stringify(await new Promise((resolve) => asked.set(id, resolve))));
  },
  structured: ({ bytes }) => {
    const structuredContent = { value: 'x'.repeat(bytes) };
    return { ...text(JSON.stringify(structuredContent)), structuredContent };
  },
  noisy() {
    process.stderr.write('noise '.repeat(200_000));
    process.stdout.write('not json\n{"nor":"a message"}\n');
    return text('half a pair: \ud83d.');
  },
  async endless() {
    const chunk = Buffer.alloc(1 << 20, 'x');
    for (;;) await new Promise((resolve) => process.stdout.write(chunk, resolve));
  },
};

const outputSchema = { type: 'object', properties: { value: { type: 'string' } }, required: ['value'] };
const describe = (name) => ({ name, inputSchema: { type: 'object' }, ...(name === 'structured' && { outputSchema }) });

const methods = {
  initialize: () => ({
    protocolVersion: '2025-06-18',
    capabilities: { tools: { listChanged: true }, resources: {}, prompts: {}, logging: {} },
    serverInfo: { name: 'scripted', version: '1' },
    instructions: 'Scripted instructions.',
  }),
  ping: () => ({}),
  'tools/list': () => ({ tools: Object.keys(tools).map(describe) }),
  'tools/call': (message) => {
    const { name, arguments: args } = message.params;
    if (heard.length < 1000) heard.push({ id: message.id, name, args });
    if (!tools[name]) throw { code: -32602, message: `Unknown tool: ${name}` };
    return tools[name](args, message);
  },
  'resources/list': () => ({ resources: [{ uri: 'note://one', name: 'one' }] }),
  'resources/read': ({ params }) => ({ contents: [{ uri: params.uri, text: 'The first note.' }] }),
  'prompts/list': () => ({ prompts: [{ name: 'greet' }] }),
  'prompts/get': () => ({ messages: [{ role: 'user', content: { type: 'text', text: 'Hello.' } }] }),
};

async function answer(message) {
  const { id, method, params } = message;
  if (method === 'notifications/cancelled') heard.push({ cancelled: params.requestId });
  if (!method) asked.get(id)?.(message.result ?? message.error);
  if (!method || id === undefined) return;
  try {
    if (!methods[method]) throw { code: -32601, message: 'Method not found' };
    send({ id, result: await methods[method](message) });
  } catch (error) {
    send({ id, error });
  }
}

async function main() {
  if (fileOf('die-if') && fs.existsSync(fileOf('die-if'))) tools.crash();
  if (fileOf('wait-for')) await appears(fileOf('wait-for'));
  if (flag('banner')) process.stdout.write('Scripted server, at your service\nListening... ');
  const input = createInterface(process.stdin).on('line', (line) => answer(JSON.parse(line)));
  if (flag('stubborn')) {
    process.on('SIGTERM', () => {});
    setInterval(() => {}, 1000);
  } else {
    input.on('close', () => process.exit());
  }
}

main();
