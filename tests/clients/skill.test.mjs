// The skill is short, and all that it teaches works in a shell as it is written.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { countTokens } from '../../bench/lib/tokens.js';
import { PATIENCE_MS, newHome, pwproxy, run } from './support.mjs';

const PAGE = `<title>Shop</title><script>const say = (text) => (out.textContent = text)</script>
  <form onsubmit="say('Found ' + this.part.value); return false"><input name=part aria-label=Part></form>
  <select aria-label=Size><option>Small<option>Large</select>
  <button onclick="say('Saved'); console.error('No stock'); fetch('/missing')">Save</button>
  <button onmouseenter="say('Tip')" onclick="say('Agreed: ' + confirm('Sure?'))">Delete</button>
  <input type=file aria-label=Drawing onchange="say('Got ' + this.files[0].name)">
  <p id=out role=status></p>
  <ul aria-label=Parts>${Array.from({ length: 600 }, (_, at) => `<li><a href=/>Bolt ${at}</a>`).join('')}</ul>
  <p>Total: 42`;

test('the skill', { timeout: PATIENCE_MS }, async (t) => {
  const home = newHome(t);
  home.env.PATH = `${dirname(pwproxy)}:${home.env.PATH}`;
  const skill = await run(home, pwproxy, ['skill']);
  assert.ok(countTokens(skill) <= 700, `it has ${countTokens(skill)} tokens`);

  const server = createServer(({ url }, response) =>
    response.writeHead(url === '/missing' ? 404 : 200, { 'content-type': 'text/html' }).end(PAGE),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  home.atEnd(() => server.close().closeAllConnections());
  home.atEnd(() => run(home, pwproxy, ['browser', 'close', '--all']));
  const url = `http://127.0.0.1:${server.address().port}/`;
  writeFileSync(join(home.cwd, 'bolt.txt'), '');

  const tried = [];
  async function browser(line, expected) {
    tried.push(...line.split(/\s/));
    const reply = await run(home, 'sh', ['-c', `pwproxy browser ${line}`]);
    assert.match(reply, expected, `${line}\n${reply}`);
    return reply;
  }

  const view = await browser(`open ${url}`, /left out: pwproxy browser read/);
  const ref = (name) => view.match(new RegExp(`"${name}" \\[ref=(\\w+)\\]`))[1];
  await browser(`type ${ref('Part')} 'blue bolts' --submit`, /^\+ .*Found blue bolts/m);
  await browser(`click 'button "Save"'`, /No stock/);
  await browser('console --level error', /No stock[^]*404/);
  await browser(`find 'Total'`, /Total: 42/);
  await browser(`find '/Bolt 59[89]/'`, /"Bolt 599" \[ref=/);
  await browser(`select ${ref('Size')} Large`, /Large/);
  await browser('press Tab', /./);
  await browser(`hover ${ref('Delete')}`, /Tip/);
  await browser('wait Tip --timeout 30', /Tip/);
  await assert.rejects(browser('wait Never --timeout 0.2', /./), { stdout: /add --timeout SECONDS/ });
  await browser('wait --gone Saved', /Saved/);
  await browser(`click ${ref('Delete')}`, /pwproxy browser dialog accept/);
  await browser('dialog accept', /Agreed: true/);
  await browser(`click ${ref('Drawing')}`, /pwproxy browser upload/);
  await browser('upload bolt.txt', /Got bolt.txt/);
  await browser(
    `batch <<'END'\ntype ${ref('Part')} nut\nselect ${ref('Size')} Small\nclick ${ref('Save')}\nEND`,
    /Saved/,
  );
  await browser('screenshot page.png --labels', /page\.png/);
  assert.ok(existsSync(join(home.cwd, 'page.png')));
  await browser('look', /button "Save"/);
  await browser('scroll bottom', /Bolt 599/);
  const next = (await browser(`read ${ref('Parts')}`, /Bolt 0"/)).match(/Next: pwproxy browser (.*)/)[1];
  await browser(next, /Page 2 of/);
  await browser('read --view text', /Bolt 1\b/);
  await browser(`read --search 'Bolt 300' --before 5 --after 5`, /Bolt 298[^]*Bolt 302/);
  await browser(`eval 'document.title'`, /Shop/);
  await browser('tools', /browser_session_save/);
  await browser('browser_resize width=800 height=600', /./);
  await browser(`tabs new ${url}second`, /second/);
  await browser(`open ${url}third`, /third/);
  await browser('back', /second/);
  await browser('tabs close', /./);
  await browser('tabs select 0', /Shop/);
  await browser(`--session other eval 'location.href'`, /about:blank/);
  await assert.rejects(browser('click e99999', /./), { code: 1 });
  await browser('--help', /Verbs:/);
  await browser('close', /Closed/);

  const verbs = skill.matchAll(/(?<=`|pwproxy browser )(?!pwproxy|button|sh\n)[a-z]{2,}\b/g);
  for (const [word] of [...verbs, ...skill.matchAll(/--[a-z]+/g)])
    assert.ok(tried.includes(word), `${word} was not tried`);
});
