// Pages on which the effect of an action arrives late, in every way that the tests know.

import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { folderHandler, serve } from '../lib/http.js';
import { REPOSITORY } from '../lib/install.js';
import { Agent } from '../tasks/agent.js';
import { ref } from '../tasks/reading.js';
import { leavePage, PAUSE_MS } from './sides.js';

/** @typedef {import('../tasks/agent.js').Driver} Driver */
/** @typedef {{name: string, url: string, types?: boolean, noisy?: boolean}} Case */

const ARRIVED = 'Effect arrived';
const SNAPSHOT = { name: 'browser_snapshot', args: {} };
const GIVE_UP_MS = 15_000;
const EVENT_INTERVAL_MS = 100;

function servePages() {
  const files = folderHandler(path.join(REPOSITORY, 'tests', 'pages', 'late'));
  return serve((request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? '/', 'http://127.0.0.1');
    if (pathname === '/delay') {
      setTimeout(() => response.end('done'), Number(searchParams.get('ms')));
    } else if (pathname === '/events') {
      response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
      const timer = setInterval(() => response.write('data: tick\n\n'), EVENT_INTERVAL_MS);
      response.on('close', () => clearInterval(timer));
    } else if (pathname !== '/hang') {
      files(request, response);
    }
  });
}

/**
 * Serves the pages, and asks them which effects and noises they have.
 * @param {Driver} driver
 * @returns {Promise<Record<string, Case>>} By name.
 */
export async function lateCases(driver) {
  const page = `${await servePages()}/index.html`;
  await new Agent(driver).act({ action: 'navigate', url: page });

  /** @type {(file: string, table: string) => Promise<string[]>} */
  const namesIn = async (file, table) => {
    const list = `import('./${file}').then((module) => '<<' + Object.keys(module.${table}) + '>>')`;
    const names = /<<([\w,-]+)>>/.exec(await driver.evaluate(list));
    if (!names) throw new Error(`cannot list the ${table} of tests/pages/late/${file}`);
    return names[1].split(',');
  };

  const effects = (await namesIn('effects.js', 'effects'))
    .filter((name) => name !== 'never')
    .map((name) => ({ name, url: `${page}?effect=${name}` }));
  const noises = (await namesIn('noise.js', 'noises')).map((name) => ({
    name: `noise-${name}`,
    url: `${page}?effect=at-once&noise=${name}`,
    noisy: true,
  }));
  await leavePage(driver);
  const cases = [...effects, { name: 'typed-debounce', url: page, types: true }, ...noises];
  return Object.fromEntries(cases.map((lateCase) => [lateCase.name, lateCase]));
}

/**
 * Times the action, and then as many snapshots as it takes to see the effect. It is missed if the
 * first reply to show the page lacks it.
 * @param {Case} lateCase
 * @param {Driver} driver
 * @returns {Promise<{ms: number, missed: boolean}>} Infinity if a peer never shows it.
 */
export async function timeToEffect({ name, url, types }, driver) {
  const agent = new Agent(driver);
  await agent.act({ action: 'navigate', url });
  const pattern = types ? /textbox "Search/ : /button "Go"/;
  const target = await agent.need('the control', ref(pattern), { pattern });
  const [call] = driver.callsFor([
    types ? { action: 'type', ref: target, text: 'late' } : { action: 'click', ref: target },
  ]);
  const isPeer = driver.earlyLooksAreFree;
  const snapshot = (isPeer && driver.looksFor({ pattern })[0]('')) || SNAPSHOT;

  await sleep(PAUSE_MS);
  let { text, ms } = await driver.send(call);
  let sights = driver.actionsLook ? 1 : 0;
  for (; !text.includes(ARRIVED) && ms <= GIVE_UP_MS; sights++) {
    const look = await driver.send(snapshot);
    [text, ms] = [look.text, ms + look.ms];
  }
  await leavePage(driver);
  if (text.includes(ARRIVED)) return { ms, missed: sights > 1 };
  if (isPeer) return { ms: Infinity, missed: true };
  throw new Error(`the effect of ${name} never showed:\n${text}`);
}
