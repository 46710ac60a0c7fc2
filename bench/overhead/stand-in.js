// Stands in for Playwright MCP with one large table, whose snapshots are ready before they are
// asked for. STAND_IN_BYTES is their size. Pressing the key named after a version shows it.
// It announces no tab on the side channel, so `page` takes the snapshots from its replies.

import fs from 'node:fs';
import path from 'node:path';

const TOOLS = { browser_navigate: 'url', browser_press_key: 'key', browser_snapshot: 'target' };

/**
 * @param {number} id
 * @param {string} state
 */
function row(id, state) {
  const ref = (/** @type {number} */ n) => `[ref=e${10 + id * 8 + n}]`;
  return `    - row ${ref(0)}:
      - cell ${ref(1)}:
        - checkbox "Select ${state} order ${id}" ${ref(2)}
      - cell ${ref(3)}:
        - link "Order ${id}, ${state}" ${ref(4)} [cursor=pointer]:
          - /url: /orders/${id}
      - cell "${state}${(id * 7919) % 10007}@example.com" ${ref(5)}
      - cell ${ref(6)}:
        - button "Cancel" ${ref(7)} [cursor=pointer]
`;
}

/** @param {number} bytes */
function versions(bytes) {
  const ids = [];
  for (let size = 0; size < bytes; size += row(ids.length, 'open').length) ids.push(ids.length);
  /** A fixed order that has little in common with the first. */
  const scatter = (/** @type {number} */ id) => Math.imul(id, 0x9e3779b1) >>> 0;
  const shuffled = ids.toSorted((a, b) => scatter(a) - scatter(b));
  return new Map([
    ['first', ids.map((id) => row(id, 'open')).join('')],
    ['one-row', ids.map((id) => row(id, id === ids.length >> 1 ? 'paid' : 'open')).join('')],
    ['shuffled', shuffled.map((id) => row(id, 'open')).join('')],
    ['rewritten', ids.map((id) => row(id, 'paid')).join('')],
  ]);
}

const tables = versions(Number(process.env.STAND_IN_BYTES));
const page = { url: 'about:blank', version: 'first', revision: 0 };

/**
 * @param {string} tool
 * @param {Record<string, string>} args
 * @param {string} outputFolder
 */
function call(tool, args, outputFolder) {
  if (tool === 'browser_navigate') Object.assign(page, { url: args.url, version: 'first' });
  if (tool === 'browser_press_key') page.version = args.key;
  const heading = `  - heading "Orders, revision ${++page.revision}" [level=1] [ref=e2]`;
  const tree = `- main [ref=e1]:\n${heading}\n  - table [ref=e3]:\n${tables.get(page.version)}`;
  const head = `### Page\n- Page URL: ${page.url}\n- Page Title: Orders\n### Snapshot\n`;
  if (tool === 'browser_snapshot') return `${head}\`\`\`yaml\n${tree}\`\`\``;

  const file = path.join(outputFolder, `page-${page.revision}.yml`);
  fs.mkdirSync(outputFolder, { recursive: true });
  fs.writeFileSync(file, tree);
  return `${head}- [Snapshot](${path.relative(process.cwd(), file)})`;
}

/**
 * @param {{method: string, params: any}} request
 * @param {string} outputFolder
 */
function answer({ method, params }, outputFolder) {
  switch (method) {
    case 'initialize':
      return {
        protocolVersion: params.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: 'Playwright', version: '0.0.0' },
      };
    case 'tools/list':
      return {
        tools: Object.entries(TOOLS).map(([name, argument]) => ({
          name,
          inputSchema: { type: 'object', properties: { [argument]: { type: 'string' } } },
        })),
      };
    case 'tools/call':
      return { content: [{ type: 'text', text: call(params.name, params.arguments ?? {}, outputFolder) }] };
    default:
      return {};
  }
}

/** @type {(send: unknown, outputFolder: string) => import('../lib/stand-in.js').Played} */
export const play = (_, outputFolder) => ({ answer: (request) => answer(request, outputFolder) });
