// Sends a task with the official `openai` client, in both forms, and prints what it saw as JSON:
// client.mjs TOOLS_FOLDER AGENT_URL TOKEN STREAMED_TASK PLAIN_TASK RELEASE_URL
//
// After the first step it attaches to the browser and opens the live view. The model waits for that.

import { createRequire } from 'node:module';

import { chromium } from 'playwright-core';

const [tools, baseURL, apiKey, streamedTask, plainTask, releaseUrl] = process.argv.slice(2);
const { OpenAI } = createRequire(`${tools}/`)('openai');
const client = new OpenAI({ baseURL, apiKey, maxRetries: 0 });
const seen = { events: [] };

async function watch() {
  const [cdpUrl, liveView] = seen.firstText.match(/\w+:\/\/\S+/g);
  const browser = await chromium.connectOverCDP(cdpUrl);
  seen.headings = await Promise.all(browser.contexts()[0].pages().map((page) => page.textContent('h1')));
  const link = new URL(liveView).searchParams;
  const headers = { Authorization: `Bearer ${link.get('key')}` };
  const live = await fetch(`${baseURL}/inspector/live?session=${link.get('session')}&screen=1`, { headers });
  let lines = '';
  for await (const chunk of live.body.pipeThrough(new TextDecoderStream())) {
    const start = /"jpeg":"(.{4})/.exec((lines += chunk))?.[1];
    if (!start) continue;
    seen.screenStart = Buffer.from(start, 'base64').toString('hex');
    break;
  }
  const disconnected = new Promise((resolve) => browser.on('disconnected', resolve));
  await fetch(releaseUrl);
  await disconnected;
}

let watching;
const stream = client.responses.stream({ model: 'any', input: streamedTask });
for await (const event of stream) {
  seen.events.push(event.type);
  if (event.type === 'response.output_text.delta') seen.firstText ??= event.delta;
  if (event.type === 'response.output_item.done' && event.item.type === 'mcp_call') watching ??= watch();
}
await watching;
seen.streamed = await stream.finalResponse();

// As a chat client would, it sends the earlier output back.
const input = [...seen.streamed.output, { role: 'user', content: [{ type: 'input_text', text: plainTask }] }];
seen.plain = await client.responses.create({ model: 'any', input, instructions: 'Be brief.' });
seen.refusal = await client.responses.create({ model: 'any', input: '' }).catch(({ status, param }) => ({ status, param }));
console.log(JSON.stringify(seen));
