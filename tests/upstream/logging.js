// A stand-in MCP server that logs only as it is asked to: by `logging/setLevel`, or with --modern
// (2026-07-28, which has no `initialize`) by each request's `_meta`. With --deaf it ignores both.

const { createInterface } = require('node:readline');

const LEVELS = ['debug', 'info', 'warning', 'error'];
const [isModern, isDeaf] = ['--modern', '--deaf'].map((flag) => process.argv.includes(flag));
const about = { capabilities: { tools: {}, resources: { subscribe: true }, logging: {} } };
let connectionLevel = 'info';

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));

function log(params) {
  const asked = isModern ? params._meta?.['io.modelcontextprotocol/logLevel'] : connectionLevel;
  const levels = isDeaf ? LEVELS : asked ? LEVELS.slice(LEVELS.indexOf(asked)) : [];
  for (const level of levels) send({ method: 'notifications/message', params: { level, data: level } });
}

const ofItsEra = isModern
  ? { 'server/discover': () => ({ ...about, supportedVersions: ['2026-07-28'], ttlMs: 0, cacheScope: 'private' }) }
  : {
      initialize: () => ({ ...about, protocolVersion: '2025-11-25', serverInfo: { name: 'logging', version: '1' } }),
      'logging/setLevel': ({ level }) => void (connectionLevel = level),
    };

const methods = {
  ...ofItsEra,
  'tools/list': () => ({ tools: ['log', 'crash'].map((name) => ({ name, inputSchema: { type: 'object' } })) }),
  'tools/call'(params) {
    if (params.name === 'crash') process.exit(3);
    log(params);
    return { content: [] };
  },
  'resources/read'(params) {
    log(params);
    return { contents: [] };
  },
  'resources/subscribe'(params) {
    log(params);
    send({ method: 'notifications/resources/updated', params: { uri: params.uri } });
  },
};

createInterface(process.stdin).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  if (!methods[method]) return send({ id, error: { code: -32601, message: 'Method not found' } });
  send({ id, result: { ...(isModern && { resultType: 'complete' }), ...methods[method](params) } });
});
