// Two ways to look at a server's page: through its replies, and through Playwright behind them.

import { text } from 'node:stream/consumers';

import { serve } from '../lib/http.js';

/** @typedef {import('../lib/mcp.js').McpClient} McpClient */

const FOOTER = /\nPage \d+ of \d+[^\n]*$/;

/**
 * Has pwproxy look at the page afresh.
 * @param {McpClient} client
 * @returns {Promise<string>} The look's `ref_id`.
 */
export async function freshLook(client) {
  const reply = await client.mustCall('browser_snapshot');
  const refId = /^ref_id: (\w+)/m.exec(reply.text)?.[1];
  if (refId) return refId;
  throw new Error(`a snapshot has no ref_id:\n${reply.text}`);
}

/**
 * All the pages of a `get_content`, joined.
 * @param {McpClient} client
 * @param {{ref_id: string, view?: string}} args
 */
export async function wholeContent(client, args) {
  let whole = '';
  for (let page = 1; ; page++) {
    const which = page === 1 ? { reset_cursor: true } : { page };
    const reply = await client.mustCall('get_content', { ...args, ...which });
    const footer = FOOTER.exec(reply.text)?.[0] ?? '';
    whole += reply.text.slice(0, reply.text.length - footer.length);
    if (!footer.includes('Next:')) return whole;
    if (!footer.includes('cut in mid-line')) whole += '\n';
  }
}

/**
 * Makes a function that runs code on the server's own Playwright page. The result comes back by
 * HTTP and not in the reply, so that the product under test neither cuts it nor rewrites it.
 * @param {McpClient} client
 */
export async function behindReplies(client) {
  let received = '';
  const inbox = await serve(async (request, response) => {
    received = await text(request);
    response.end();
  });
  /**
   * @template Result
   * @param {(page: any) => Promise<Result>} code It is sent as text, so it can close over nothing.
   * @returns {Promise<Result>}
   */
  return async (code) => {
    const post = `page.request.post('${inbox}', { data: { result: await (${code})(page) } })`;
    await client.mustCall('browser_run_code_unsafe', { code: `async (page) => { await ${post}; }` });
    return JSON.parse(received).result;
  };
}
