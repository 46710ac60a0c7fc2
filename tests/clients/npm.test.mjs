// The npm packages, as `npm pack` makes them, on a PATH that has Node and no Rust.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { PATIENCE_MS, newHome, pwproxy, repository, requireClient, run } from './support.mjs';

const { Client } = requireClient('@modelcontextprotocol/client');
const { StdioClientTransport } = requireClient('@modelcontextprotocol/client/stdio');

const PLATFORM_PACKAGE = `@pwproxy/${process.platform}-${process.arch}`;
const printed = (program, ...args) => execFileSync(program, args, { encoding: 'utf8' }).trim();
const manifestOf = (tarball) => JSON.parse(printed('tar', '-xOzf', tarball, 'package/package.json'));

/** Returns the tarballs of the launcher and of this platform. */
function pack(folder) {
  fs.mkdirSync(folder);
  // Without its symbols, a debug build packs much sooner.
  printed('strip', '-o', join(folder, 'pwproxy'), pwproxy);
  fs.writeFileSync(join(folder, 'THIRD-PARTY-NOTICES.txt'), '');
  const script = repository('scripts/package-npm.js');
  return [printed(script, folder), printed(script, folder, printed('rustc', '--print', 'host-tuple'), folder)];
}

async function listen(home, answer) {
  const server = createServer(answer);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  home.atEnd(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/`;
}

/** A registry that has these packages and no others. */
function serveRegistry(home, tarballs) {
  const manifests = tarballs.map(manifestOf);
  return listen(home, (request, response) => {
    const [, name, isTarball] = /^\/(.*?)(\.tgz)?$/.exec(decodeURIComponent(request.url));
    const at = manifests.findIndex((manifest) => manifest.name === name);
    if (at < 0) return response.writeHead(404).end('{}');
    if (isTarball) return fs.createReadStream(tarballs[at]).pipe(response);
    const only = { ...manifests[at], dist: { tarball: `http://${request.headers.host}/${name}.tgz` } };
    response.end(
      JSON.stringify({ name, 'dist-tags': { latest: only.version }, versions: { [only.version]: only } }),
    );
  });
}

async function connect({ cwd, env }, entry) {
  const client = new Client({ name: 'tests', version: '1' });
  await client.connect(new StdioClientTransport({ ...entry, cwd, env: { ...env, ...entry.env } }));
  return client;
}

test('the npm packages', { timeout: 3 * PATIENCE_MS }, async (t) => {
  const home = newHome(t, { PLAYWRIGHT_MCP_EXECUTABLE_PATH: '' });
  const { cwd, env } = home;
  const tarballs = pack(join(env.HOME, 'packed'));
  for (const name of Object.keys(env)) {
    if (/^(npm_|XDG_|CARGO|RUST|PWPROXY_(ASSETS|BIN))/i.test(name)) delete env[name];
  }
  env.PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;
  env.npm_config_registry = await serveRegistry(home, tarballs);
  env.npm_config_audit = env.npm_config_update_notifier = 'false';
  await assert.rejects(run(home, 'cargo', ['--version']), { code: 'ENOENT' });

  await run(home, 'npm', ['install', '--offline', '--prefix', cwd, ...tarballs]);
  const launcher = join(cwd, 'node_modules/.bin/pwproxy');
  const binary = join(cwd, 'node_modules', PLATFORM_PACKAGE, 'bin/pwproxy');

  await t.test('have the version of the binary, and no install script', async () => {
    for (const { version, scripts } of tarballs.map(manifestOf)) {
      assert.equal(await run(home, launcher, ['--version']), `pwproxy ${version}\n`);
      assert.equal(scripts, undefined);
    }
  });

  await t.test('serve a client its first page', async () => {
    const url = await listen(home, (_, response) =>
      response.setHeader('content-type', 'text/html').end('<button>Order</button>'),
    );
    const client = await connect(home, { command: 'npx', args: ['-y', 'pwproxy'] });
    home.atEnd(() => client.close());
    const reply = await client.callTool(
      { name: 'browser_navigate', arguments: { url } },
      { timeout: PATIENCE_MS },
    );
    assert.match(reply.content[0].text, /button "Order" \[ref=/);
    await client.close();
  });

  await t.test('pass on arguments, errors and exit codes', async () => {
    await assert.rejects(run(home, launcher, ['init', `"it's" $HOME`]), { code: 2, stderr: /"it's" \$HOME/ });
    await assert.rejects(run(home, launcher, ['init', 'claude-desktop', '--project']), { code: 1, stdout: '' });
  });

  await t.test('end as the binary does, and leave none behind', async () => {
    const endings = [
      [(started) => started.stdin.end(), [0, null]],
      ...['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => [(started) => started.kill(signal), [0, null]]),
      [(_, binaryId) => process.kill(binaryId, 'SIGKILL'), [null, 'SIGKILL']],
      [(started) => started.kill('SIGKILL'), [null, 'SIGKILL']],
    ];
    for (const [end, expected] of endings) {
      const started = spawn(launcher, [], { cwd, env, stdio: ['pipe', 'pipe', 'inherit'] });
      const exited = once(started, 'exit');
      started.stdin.write('{"jsonrpc":"2.0","id":1,"method":"ping"}\n');
      await once(started.stdout, 'data');
      end(started, Number(printed('pgrep', '-P', String(started.pid))));
      // The output ends only when the binary has.
      await text(started.stdout);
      assert.deepEqual(await exited, expected, String(end));
    }
  });

  await t.test('say what to do when the binary is broken or missing', async () => {
    fs.chmodSync(binary, 0o644);
    await assert.rejects(run(home, launcher, []), { code: 1, stderr: /EACCES.*Install pwproxy again/ });
    fs.rmSync(join(cwd, 'node_modules'), { recursive: true });
    fs.rmSync(join(cwd, 'package.json'));
    fs.rmSync(join(cwd, 'package-lock.json'));
    await run(home, 'npm', ['install', '--prefix', cwd, '--omit=optional', 'pwproxy']);
    const stderr = new RegExp(`is not installed.*npm install ${PLATFORM_PACKAGE}@\\d`);
    await assert.rejects(run(home, launcher, []), { code: 1, stdout: '', stderr });

    const elsewhere = 'data:text/javascript,Object.defineProperty(process, "arch", { value: "mips" })';
    await assert.rejects(run(home, 'node', ['--import', elsewhere, launcher]), {
      stderr: /no binary for \w+-mips/,
    });
  });

  await t.test("write an entry and a skill through npx that outlive npx's cache", async () => {
    const user = { ...home, cwd: env.HOME };
    const config = join(env.HOME, '.cursor/mcp.json');
    fs.mkdirSync(dirname(config));
    const before = { command: 'npx', args: ['-y', 'pwproxy', '--headless'] };
    fs.writeFileSync(config, JSON.stringify({ mcpServers: { browser: before } }));
    const copy = join(env.PWPROXY_HOME, 'bin/pwproxy');
    fs.mkdirSync(dirname(copy));
    fs.writeFileSync(copy, 'an older version');

    await run(user, 'npx', ['-y', 'pwproxy', 'init', 'cursor']);
    await run(user, 'npx', ['-y', 'pwproxy', 'init', 'cursor', '--skill']);
    fs.rmSync(join(env.HOME, '.npm/_npx'), { recursive: true });

    const { browser } = JSON.parse(fs.readFileSync(config, 'utf8')).mcpServers;
    assert.deepEqual([browser.command, browser.args], [copy, ['--headless']]);
    assert.ok(fs.readFileSync(join(env.HOME, '.cursor/skills/pwproxy/SKILL.md'), 'utf8').includes(copy));
    const client = await connect(user, browser);
    const { tools } = await client.listTools();
    await client.close();
    assert.ok(tools.some(({ name }) => name === 'browser_navigate'));
  });
});
