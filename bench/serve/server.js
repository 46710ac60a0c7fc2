// A running `pwproxy serve`, and a client of its REST routes.

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { createInterface } from 'node:readline';

import { scratchFolder, startProcess } from '../lib/cleanup.js';
import { browserFlags, newHome, proxyBinary, proxyEnvironment } from '../lib/servers.js';

/**
 * @param {Record<string, string>} settings
 * @param {string[]} [otherServer] A command to front in place of Playwright MCP.
 */
export async function startServer(settings, otherServer) {
  const [home, token] = [newHome(), randomUUID()];
  const upstream = otherServer ? ['--', ...otherServer] : browserFlags();
  const env = { ...proxyEnvironment(home), ...settings, PWPROXY_TOKEN: token };
  const args = ['serve', '--host', '127.0.0.1', '--port', '0', ...upstream];
  const child = startProcess(proxyBinary(), args, { cwd: scratchFolder(), env });
  child.stderr.resume();
  const [line] = await once(createInterface(child.stdout), 'line');
  const port = /:(\d+)\/mcp/.exec(line)?.[1];
  const agent = new http.Agent({ keepAlive: true });
  const headers = { authorization: `Bearer ${token}` };

  /** @type {(method: string, path: string, body?: object) => Promise<string>} */
  const send = (method, path, body) =>
    new Promise((resolve, reject) => {
      const request = http.request({ host: '127.0.0.1', port, method, path, agent, headers }, (response) => {
        let text = '';
        response.setEncoding('utf8').on('data', (chunk) => (text += chunk));
        response.on('end', () => (response.statusCode === 200 ? resolve(text) : reject(new Error(text))));
      });
      request.on('error', reject).end(body && JSON.stringify(body));
    });

  return {
    home,
    pid: /** @type {number} */ (child.pid),
    /** @returns {Promise<string>} */
    newSession: async () => JSON.parse(await send('POST', '/sessions')).session_id,
    /** @type {(session_id: string, tool: string, params: object) => Promise<string>} */
    async call(session_id, tool, params) {
      const answer = JSON.parse(await send('POST', '/proxy', { session_id, tool, params }));
      assert.equal(answer.error, null);
      return answer.reply.content[0].text;
    },
    liveSessions: async () => Number(/state="live"} (\d+)/.exec(await send('GET', '/metrics'))?.[1]),
    async stop() {
      agent.destroy();
      child.kill('SIGTERM');
      await once(child, 'exit');
    },
  };
}
