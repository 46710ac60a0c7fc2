// What an agent is told of a page, and of what changed on it.

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import {
  assertNotes,
  call,
  click,
  crossSite,
  file,
  has,
  inPage,
  lacks,
  lineOf,
  open,
  page,
  refOf,
  search,
  times,
  virtualList,
} from './support.js';

const NO_CHANGES = 'No changes';
const ICONS = '<style>i, .icon { display: inline-block; width: 16px; height: 16px; background: gray }</style>';

describe('all that can be operated has a ref', () => {
  test('a span with a listener, and no role or pointer cursor', async () => {
    const view = await open(`${ICONS}<p>Mail from Ines</p><span class="icon star"></span>
      <script>$('.star').addEventListener('click', () => note('star'))</script>`);
    has(lineOf(view, '"star"'), '[guessed]');
    await assertNotes(['star'], await click(refOf(view, '"star"')));
  });

  test('a word in a sentence', async () => {
    const view = await open(`<p>Please read the <span>terms</span> before you sign.</p>
      <script>$('span').addEventListener('click', () => note('terms'))</script>`);
    has(view, 'Please read the terms before you sign.');
    await assertNotes(['terms'], await click(refOf(view, /"terms"|: terms$/)));
  });

  test('- and + side by side', async () => {
    const view = await open(`<div>Guests <span>-</span><span>+</span></div>
      <script>for (const it of document.querySelectorAll('span')) it.addEventListener('mousedown', () => note(it.textContent))</script>`);
    await click(refOf(view, /"\+"|: \+$/));
    await assertNotes(['+', '-'], await click(refOf(view, /"-"|: -$/)));
  });

  const NAMELESS = {
    archive: (tag) => `<${tag} data-tooltip="archive"><i></i>`,
    trash: (tag) => `<${tag}><i class="fa fa-trash"></i>`,
    reply: (tag) => `<${tag} class="btn reply"><i></i>`,
    forward: (tag) => `<${tag} id="forward"><i></i>`,
    printer: (tag) => `<${tag}><svg width=16 height=16><use href="#icon-printer"/></svg>`,
  };
  for (const [role, tag] of [
    ['button', 'button'],
    ['link', 'a href=#'],
    ['generic', 'span'],
  ]) {
    test(`a nameless ${role} gets a guessed name from its tooltip, icon, class or id`, async () => {
      const names = Object.keys(NAMELESS);
      const view =
        await open(`${ICONS}<div>${names.map((name) => `${NAMELESS[name](tag)}</${tag.split(' ')[0]}>`).join(' ')}</div>
        <script>[...$('div').children].forEach((it, index) => it.addEventListener('click', (event) => (event.preventDefault(), note(index))))</script>`);
      for (const name of names) {
        has(lineOf(view, `"${name}"`), '[guessed]');
        await click(refOf(view, `"${name}"`));
      }
      await assertNotes([...names.keys()]);
    });
  }

  test('a title names a control that has no role', async () => {
    const view = await open(`${ICONS}<span class=icon title="Snooze" onclick="note('snooze')"></span>`);
    await assertNotes(['snooze'], await click(refOf(view, '"Snooze"')));
  });

  test('a guessed name works in a description', async () => {
    await open(`${ICONS}<button onclick="note('edit')"><i class="fa fa-pencil"></i></button>
      <button onclick="note('trash')"><i class="fa fa-trash"></i></button>`);
    await assertNotes(['trash'], await click('button "trash"'));
  });

  test('the days of a grid, with their states', async () => {
    const view = await open(`<table role=grid aria-label=May><tr><th>Mon<th>Tue<th>Wed
      <tr><td aria-selected=true>8<td aria-disabled=true>9<td>10</table>
      <script>$('table').addEventListener('click', ({ target }) => note(target.textContent))</script>`);
    has(lineOf(view, /cell.*\b8\b(?!\])/), '[selected]');
    has(lineOf(view, /cell.*("9"|: 9)/), '[disabled]');
    await assertNotes(['10'], await click(refOf(view, /cell.*("10"|: 10)/)));
  });

  test("a field's column can be told when the next cell is empty", async () => {
    const view = await open(`<table><tr><th>Folder<th>Read<th>Write
      <tr><td>Plans<td><input type=checkbox onchange="note('Plans read')"><td>
      <tr><td>Inbox<td><td><input type=checkbox onchange="note('Inbox write')"></table>`);
    await click(refOf(view, /checkbox.*Read/));
    await assertNotes(['Plans read', 'Inbox write'], await click(refOf(view, /checkbox.*Write/)));
  });

  test('a contenteditable element is a field', async () => {
    const view = await open('<div contenteditable>Dear Ann</div>');
    has(lineOf(view, 'textbox'), 'Dear Ann');
    has(await call('type', { target: refOf(view, 'textbox'), text: 'Dear Bob' }), 'Dear Bob');
    assert.equal(await inPage(`$('div').innerText`), 'Dear Bob');
  });

  test("a code editor's text is exact", async () => {
    const view = await open(`<div contenteditable role=textbox aria-label=Code style="white-space: pre"
      ><div><span>for</span> i <span>in</span> rows:</div><div>    <span>sum</span><span>(</span>i<span>)</span></div></div>`);
    has(lineOf(view, 'textbox "Code"'), 'for i in rows:\\n    sum(i)');
  });

  const BOARD = `<style>ul { min-height: 60px; border: 1px solid }</style>
    <h2>Open</h2><ul id=todo><li draggable=true>Fix roof<li draggable=true>Paint door</ul><h2>Done</h2><ul id=done></ul>
    <script>
      let card;
      document.ondragstart = ({ target }) => void (card = target);
      for (const list of [todo, done]) {
        list.addEventListener('dragover', (event) => event.preventDefault());
        list.addEventListener('drop', () => (list.append(card), note(card.textContent + ' to ' + list.id)));
      }
    </script>`;

  test('an empty list to drop on, and the card that moves to it', async () => {
    const view = await open(BOARD);
    const endTarget = refOf(view.slice(view.indexOf('heading "Done"')), /\blist\b/);
    const change = await call('drag', { startTarget: refOf(view, 'Paint door'), endTarget });
    await assertNotes(['Paint door to done'], change);
    has(change, 'Paint door', 'Done');
    lacks(change, NO_CHANGES);
  });

  test('shapes and text in SVG', async () => {
    const view = await open(`<svg width=300 height=100><text x=10 y=20>Sales by month</text>
      <rect x=10 y=40 width=40 height=50 onclick="note('March')"><title>March</title></rect>
      <circle id=handle cx=100 cy=60 r=15 onclick="note('handle')"/></svg>`);
    has(view, 'Sales by month');
    await click(refOf(view, 'March'));
    await assertNotes(['March', 'handle'], await click(refOf(view, '"handle"')));
  });
});

describe('nothing that carries meaning is dropped', () => {
  test('a symbol beside a link is kept and found', async () => {
    has(
      await open('<ul><li>✅ <a href=/lint>lint</a><li>❌ <a href=/tests>tests</a></ul>'),
      /✅\s+(link ")?lint/,
      /❌\s+(link ")?tests/,
    );
    has(await search('❌'), /❌\s+(link ")?tests/);
  });

  test('☆ turns to ★', async () => {
    await open(`<p>Mail from Ines <span>☆</span></p><button onclick="$('span').textContent = '★'">Mark</button>`);
    has(await click('button "Mark"'), /^\+.*★/m);
  });

  test('a private-use glyph is ornament', async () => {
    const view = await open('<button>\ue001 Save</button><p>\uf00c</p>');
    has(view, 'button "Save"');
    lacks(view, '\ue001', '\uf00c');
  });

  test('a status in an aria-hidden page behind a dialog', async () => {
    await open(`<main aria-hidden=true><h1>Settings</h1><p role=status></p></main>
      <div role=dialog aria-modal=true aria-label=Profile style="position: fixed; top: 300px; left: 300px; background: white">
        <button onclick="$('p').textContent = 'Profile saved'">Save</button></div>`);
    has(await click('button "Save"'), 'Profile saved');
  });

  for (const [how, style] of Object.entries({
    'not displayed': 'display: none',
    invisible: 'visibility: hidden',
    'beside the window': 'transform: translateX(100%)',
  })) {
    test(`a drawer is filled while it is ${how}, then opened`, async () => {
      await open(`<style>aside { position: fixed; top: 0; right: 0; width: 300px } .shut { ${style} }</style><aside class=shut></aside>
        <button onclick="$('aside').innerHTML = '<p>Two lamps in the cart</p>'">Add</button>
        <button onclick="$('aside').className = ''">Cart</button>`);
      lacks(await click('button "Add"'), 'Two lamps');
      has(await click('button "Cart"'), 'Two lamps in the cart');
    });
  }

  test('a struck price', async () => {
    has(await open('<p><del>$40</del> $25</p>'), '~~$40~~ $25');
  });

  test('a minus sign before a link', async () => {
    has(await open('<p>Balance: -<a href=/entry>12.50</a></p>'), '-12.50');
  });

  test('a disabled option', async () => {
    has(
      await open('<select aria-label=Size><option>Small<option disabled>Medium<option>Large</select>'),
      /Medium"? \[disabled\]/,
    );
  });

  test("an ARIA slider's value", async () => {
    const view =
      await open(`<div role=slider tabindex=0 aria-label=Volume aria-valuemin=0 aria-valuemax=100 aria-valuenow=35
      style="height: 20px" onkeydown="this.ariaValueNow = 36"></div>`);
    has(lineOf(view, 'slider'), /\b35\b/);
    has(await call('press_key', { target: refOf(view, 'slider'), key: 'ArrowRight' }), /slider.*\b36\b/);
  });

  test('a native validation message', async () => {
    await open('<form><label>Email <input type=email value=ann></label><button>Send</button></form>');
    const change = await click('button "Send"');
    has(change, (await inPage(`$('input').validationMessage`)).slice(0, 25));
  });

  test('a toast that lasts 450 ms', async () => {
    await open(`<button onclick="document.body.append(toast); setTimeout(() => toast.remove(), 450)">Copy</button>
      <script>const toast = Object.assign(document.createElement('div'), { textContent: 'Link copied' })</script>`);
    has(await click('button "Copy"'), 'Link copied', /gone/);
  });

  test('one word is appended to 600', async () => {
    await open(
      `<p>${times(600, (n) => `word${n} `)}</p><button onclick="$('p').firstChild.appendData('finis')">More</button>`,
    );
    const change = await click('button "More"');
    has(change, 'word600 finis');
    lacks(change, 'word1 ', 'word300 ');
  });

  test('a dialog that closes is one line', async () => {
    await open(`<h1>Settings</h1><dialog aria-label=Terms>${times(25, (n) => `<h3>Clause ${n}</h3><label>Initials ${n} <input></label>`)}
      <button onclick="$('dialog').close()">Close</button></dialog><script>$('dialog').showModal()</script>`);
    const change = await click('button "Close"');
    assert.equal(change.match(/^-.*/gm)?.length, 1, change);
    has(change, /dialog "Terms"/);
    lacks(change, 'Clause', 'Initials');
  });

  test('a change that only a style makes', async () => {
    await open(`<style>p { display: none } :checked ~ p { display: block }</style>
      <input type=checkbox aria-label=Gift><p>Wrapping costs extra</p>`);
    has(await click('checkbox "Gift"'), 'Wrapping costs extra');
  });

  test('"No changes" is said when there are none', async () => {
    await open(`<p>Steady</p><button onclick="$('p').dataset.seen = 1">Poke</button>`);
    has(await click('button "Poke"'), NO_CHANGES);
  });

  test('CJK text gains no spaces', async () => {
    const view = await open(
      '<p>请阅读<a href=/terms>服务条款</a>后<b>继续</b>。</p><p><span>東京</span><span>都</span>に<em>行く</em></p>',
    );
    has(view, '请阅读服务条款后继续。', '東京都に行く');
    has(await search('条款后继续'), '请阅读服务条款后继续。');
  });

  test('text keeps its spacing and line breaks', async () => {
    has(
      await open('<p>un<b>believ</b>able, <i>truly</i> so</p><pre>a = 1\n  b = 2</pre>'),
      'unbelievable, truly so',
      'a = 1\\n  b = 2',
    );
  });
});

describe('what cannot be read is named', () => {
  test('a table on a canvas', async () => {
    const view = await open(
      `<canvas width=600 height=300></canvas><script>$('canvas').getContext('2d').fillText('Q1 | 40', 9, 20)</script>`,
    );
    has(view, /canvas.*\[ref=/, 'browser_take_screenshot');
  });

  test('a canvas that is drawn anew is not said to be unchanged', async () => {
    await open(
      `<canvas width=600 height=300></canvas><button onclick="$('canvas').getContext('2d').fillRect(0, 0, 90, 90)">Draw</button>`,
    );
    const change = await click('button "Draw"');
    has(change, 'browser_take_screenshot');
    lacks(change, NO_CHANGES);
  });

  test("a canvas's fallback content is read", async () => {
    has(
      await open(
        '<canvas width=600 height=300><table><tr><th>Quarter<th>Sales<tr><td>Q1<td>4711</table></canvas>',
      ),
      /Q1.*4711/,
    );
  });

  const PDF = `%PDF-1.1\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF`;

  test('a PDF', async () => {
    const view = await call('navigate', { url: file(PDF, 'application/pdf') });
    has(view, 'PDF', 'browser_take_screenshot');
    lacks(view, 'empty');
  });

  test('a PDF in a page', async () => {
    const view = await open(
      `<h1>Invoice</h1><embed type=application/pdf src="${file(PDF, 'application/pdf')}" width=500 height=400>`,
    );
    has(view, 'PDF', 'browser_take_screenshot');
  });

  test('a virtual list is said to hold more', async () => {
    has(await open(virtualList(500)), /\b500\b.*browser_scroll/);
  });

  test('a virtual grid holds as many rows as it tells', async () => {
    has(await open(virtualList(300, 'role=grid aria-rowcount=1234')), /\b1,?234\b.*browser_scroll/);
  });

  test('an inner pane that scrolls', async () => {
    const view = await open(
      `<div style="height: 100px; overflow: auto">${times(30, (n) => `<p>Clause ${n}</p>`)}</div>`,
    );
    await call('scroll', { target: refOf(view, /scroll/), direction: 'down' });
    assert.ok((await inPage(`$('div').scrollTop`)) > 0);
  });
});

describe('frames, shadow roots and policies', () => {
  const INNER = `<p>Card details</p><label>Holder <input oninput="note(this.value)"></label>
    <button onclick="note('paid'); $('p').textContent = 'Payment taken'">Pay</button>`;

  async function pay(view) {
    has(view, 'Card details');
    await call('type', { target: refOf(view, 'textbox "Holder"'), text: 'Ann' });
    has(await click(refOf(view, 'button "Pay"')), 'Payment taken');
    await assertNotes(['Ann', 'paid']);
  }

  const frame = (url, more = '') => `<iframe src="${url}" width=500 height=250 ${more}></iframe>`;
  for (const [name, html] of Object.entries({
    'a frame of the same origin': () => frame(page(INNER)),
    'a frame of another site': () => frame(crossSite(page(INNER))),
    'a sandboxed frame': () => frame(page(INNER), 'sandbox=allow-scripts'),
    'a frame in a frame of another site': () => frame(crossSite(page(frame(page(INNER))))),
  })) {
    test(name, async () => pay(await open(`<h1>Checkout</h1>${html()}`)));
  }

  test('a frame that goes to another page', async () => {
    const view = await open(frame(crossSite(page(`<a href="${page(INNER)}">Next</a>`))));
    await pay(await click(refOf(view, 'link "Next"')));
  });

  for (const mode of ['open', 'closed']) {
    test(`a shadow root that is ${mode}`, async () => {
      const inner = INNER.replace("$('p')", "root.querySelector('p')");
      const view = await open(`<div><b>Slotted total</b></div>
        <script>const root = $('div').attachShadow({ mode: '${mode}' }); root.innerHTML = ${JSON.stringify(`<slot></slot>${inner}`)}</script>`);
      assert.equal(view.match(/Slotted total/g)?.length, 1, view);
      await pay(view);
    });
  }

  test('a strict Content Security Policy', async () => {
    const policy =
      "default-src 'none'; script-src 'nonce-a'; require-trusted-types-for 'script'; trusted-types 'none'";
    const html = `<!doctype html><p>Unmarked</p><span class=star>Mark it</span><script nonce=a>
      document.querySelector('span').addEventListener('click', () => (document.querySelector('p').textContent = 'Marked now'))</script>`;
    const view = await call('navigate', { url: file(html, 'text/html', { 'content-security-policy': policy }) });
    has(await click(refOf(view, 'Mark it')), 'Marked now');
    lacks(await call('take_screenshot', { labels: true }), 'Console');
  });
});
