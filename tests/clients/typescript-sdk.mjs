// Finishes a task with the official TypeScript SDK: typescript-sdk.mjs PWPROXY URL WORKSPACE

import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const [command, url, workspace] = process.argv.slice(2);
const client = new Client({ name: 'tests', version: '1' }, { capabilities: { roots: {} } });
client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(workspace).href }] }));
await client.connect(new StdioClientTransport({ command, env: process.env }));
await client.listTools();

async function call(name, args) {
  const result = await client.callTool({ name, arguments: args }, undefined, { timeout: 170_000 });
  if (result.isError) throw new Error(JSON.stringify(result));
  return result.content[0].text;
}

const view = await call('browser_navigate', { url });
const ref = (name) => view.match(new RegExp(`"${name}" \\[ref=(\\w+)\\]`))[1];
await call('browser_type', { target: ref('Title'), text: 'Minutes' });
await call('browser_click', { target: ref('Attachment') });
await call('browser_file_upload', { paths: [`${workspace}/minutes.txt`] });
console.log(await call('browser_click', { target: ref('Send') }));
await client.close();
