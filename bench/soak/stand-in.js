// Stands in for Playwright MCP, its browser and the side channel (docs/side-channel.md), so that
// every plugin of the default chain has its usual work and nothing else takes time. It runs no
// page scripts, so `page` works from snapshots, as it does wherever the reader cannot run.

import { randomBytes, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

import { EXPORT_BYTES } from './orders.js';
import { PlayedTab } from './played-tab.js';

const PINNED = new URL('../../host/src/upstream/pinned.json', import.meta.url);
const SCREENSHOT_BYTES = 10_000;
const ONE_PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);

const text = (/** @type {string} */ said) => ({ content: [{ type: 'text', text: said }] });
const ran = (/** @type {string} */ code) => text(`### Ran Playwright code\n\`\`\`js\n${code}\n\`\`\``);
const failed = (/** @type {string} */ why) => ({ ...text(`### Error\n${why}`), isError: true });

/**
 * One session, with its own tabs.
 * @param {import('../lib/stand-in.js').Send} send
 * @param {string} outputFolder
 */
export function play(send, outputFolder) {
  const browser = randomUUID();

  /** @type {PlayedTab[]} The last is the current one. */
  let tabs = [];
  let actions = 0;

  const tab = () => tabs[tabs.length - 1];

  /** @param {string[]} urls */
  function open(urls) {
    if (tabs.length === 0) send({ pwproxy: 'opened' });
    tabs.push(...urls.map((url) => new PlayedTab(url)));
  }

  /**
   * @param {string} level
   * @param {string} message
   */
  function log(level, message) {
    const { document, url } = tab();
    const item = { document, level, text: message, location: `${url}:1`, time: Date.now() };
    send({ pwproxy: 'console', item });
  }

  /**
   * @param {string} name
   * @param {Buffer} content
   */
  function save(name, content) {
    fs.mkdirSync(outputFolder, { recursive: true });
    fs.writeFileSync(path.join(outputFolder, name), content);
    return path.join(outputFolder, name);
  }

  /** @param {string} name */
  function click(name) {
    if (name === 'Redraw') {
      tab().redraw();
      tab().news = 'Redrawn';
    } else if (name === 'Sync') {
      log('error', `${tab().title} is out of step`);
    } else if (name === 'Export') {
      const file = `list-${tab().list}.bin`;
      const item = { name: file, path: save(file, randomBytes(EXPORT_BYTES)) };
      send({ pwproxy: 'event', item: { kind: 'download-finished', ...item } });
    } else {
      tab().news = `Paid ${name}`;
      log('info', tab().news);
    }
  }

  /** @type {Record<string, (args: any) => object>} */
  const TOOLS = {
    browser_navigate({ url }) {
      open([url]);
      if (tabs.length > 1) tabs.splice(-2, 1);
      return ran(`await page.goto('${url}');`);
    },
    browser_click({ target }) {
      const name = tab().nameOf(target);
      if (!name) return failed(`Error: Ref ${target} not found in the current page snapshot.`);
      click(name);
      return ran(`await page.getByText('${name}').click();`);
    },
    browser_type({ text: typed }) {
      tab().note = typed;
      return ran(`await page.getByLabel('Note').fill('${typed}');`);
    },
    browser_tabs({ action, url }) {
      if (action === 'new') open([url]);
      if (action === 'list' && tabs.length === 0) open(['about:blank']);
      if (action === 'close') tabs.pop();
      const lines = tabs.map(
        (each, at) => `- ${at}:${each === tab() ? ' (current)' : ''} [${each.title}](${each.url})`,
      );
      return text(`### Result\n${lines.join('\n')}`);
    },
    browser_take_screenshot() {
      // A decoder stops at the image's end, so the noise only gives it a size and makes it unique.
      const image = Buffer.concat([ONE_PIXEL, randomBytes(SCREENSHOT_BYTES)]);
      const link = `- [Screenshot of viewport](${save(`page-${randomUUID()}.png`, image)})`;
      const picture = { type: 'image', mimeType: 'image/png', data: image.toString('base64') };
      return { content: [...text(`### Result\n${link}`).content, picture] };
    },
    browser_evaluate(args) {
      return failed(`ReferenceError: ${args.function.replace('() => ', '')} is not defined`);
    },
  };

  function status() {
    const { document, url, title } = tab();
    const listed = tabs.map((each) => ({
      url: each.url,
      title: each.title,
      current: each === tab(),
    }));
    return { document, url, title, http_status: 200, tabs: listed, modals: [] };
  }

  /** @type {Record<string, (args: any) => unknown>} */
  const OPERATIONS = {
    status,
    script: () => ({ failure: 'unsupported', reason: 'the stand-in has no browser' }),
    snapshot: () => ({ status: status(), tree: tab().tree }),
    changes: () => `${tab().document} ${actions}`,
    wait: () => ({ waited_ms: 0, busy: [] }),
    fields: ({ targets }) => ({
      complete: true,
      filled: tab().note ? [{ shown: tab().note }] : [],
      targets: targets.map(() => ({ origin: new URL(tab().url).origin, password: false })),
    }),
    capture({ since }) {
      const state = JSON.stringify({ tabs: tabs.map(({ url }) => ({ url })) });
      const changed = since === state ? {} : { state };
      return { browser, digest: state, complete: true, url: tab().url, ...changed };
    },
    restore({ state }) {
      tabs = [];
      open(JSON.parse(state).tabs.map((/** @type {{url: string}} */ { url }) => url));
      return { browser, tabs: tabs.length, crashed: false, lost: [] };
    },
  };

  /** @param {{id: number, operation: string, arguments: any}} request */
  function operate({ id, operation, arguments: args }) {
    const isAbsent = tabs.length === 0 && operation !== 'restore';
    const outcome = isAbsent ? { absent: true } : { ok: OPERATIONS[operation](args) };
    send({ pwproxy: 'reply', id, ...outcome });
  }

  /** @param {{method: string, params: any}} request */
  function answer({ method, params }) {
    switch (method) {
      case 'initialize':
        return {
          protocolVersion: params.protocolVersion,
          capabilities: { tools: {} },
          serverInfo: { name: 'Playwright', version: '0.0.0' },
        };
      case 'tools/list':
        return { tools: JSON.parse(fs.readFileSync(PINNED, 'utf8')).tools };
      case 'tools/call':
        actions++;
        return TOOLS[params.name]?.(params.arguments) ?? failed(`${params.name} is not played`);
      default:
        return {};
    }
  }

  return { answer, operate };
}
