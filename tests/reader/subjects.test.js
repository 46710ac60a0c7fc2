// A ref reaches the record that the agent was shown, or nothing.

import '../support/light-browser.mjs';

import { describe, test } from 'node:test';

import {
  assertNotes,
  assertRefused,
  attempt,
  batch,
  call,
  click,
  file,
  has,
  inPage,
  lacks,
  open,
  PEOPLE,
  refOf,
  refsOf,
  refused,
  search,
} from './support.js';

/** The call must reach this record, or be refused and reach none. */
async function assertOnly(record, tool, args) {
  const { text, isError } = await attempt(tool, args);
  await assertNotes(isError ? [] : [record], text);
}

/** A message whose pane `show` draws anew, and whose nodes `reuse` keeps. */
const MESSAGE = `<main></main><script>
  let sender;
  const show = (name) => ($('main').innerHTML = '<h2>Message</h2><p>From ' + (sender = name) + '</p><button onclick="note(sender)">Delete</button>');
  const reuse = (name) => ($('p').textContent = 'From ' + (sender = name));
  show('Ines');
</script>`;

describe('never the wrong record', () => {
  for (const how of ['show', 'reuse']) {
    test(`a detail pane comes to be about another person (${how})`, async () => {
      const target = refOf(await open(MESSAGE), 'Delete');
      await inPage(`${how}('Omar')`);
      has(await assertRefused(target), 'Omar');
    });
  }

  const SPLASH = 'position: fixed; inset: 0; background: white';
  const ORDER = `<div id=title>Order 17</div><button onclick="note($('#title').textContent)">Delete</button>`;
  for (const said of ['<div>Adding your orders</div>', '<h1>Shop</h1><p>Nearly there']) {
    test(`a loading screen that lifts is no obstacle: ${said}`, async () => {
      await open(`${ORDER}<div id=splash style="${SPLASH}">${said}</div>`);
      const target = refOf(await search('Delete'), 'Delete');
      await inPage(`$('#splash').hidden = true`);
      await assertNotes(['Order 17'], await click(target));
    });
  }

  const PANE = `<div aria-label=Board style="overflow: auto; height: 200px"><p style="height: 900px">Lane <a href=/a>one</a></div>`;
  test('a loading screen that lifts is no obstacle to a drop in a pane', async () => {
    await open(`<button onpointerdown="note('card')">Card</button>${PANE}<div id=splash style="${SPLASH}">Adding lanes</div>`);
    const [startTarget, endTarget] = [refOf(await search('Card'), 'Card'), refOf(await search('Board'), 'Board')];
    await inPage(`$('#splash').hidden = true`);
    await assertNotes(['card'], await call('drag', { startTarget, endTarget }));
  });

  test('a loading screen that lifts is no obstacle to a field of half the window', async () => {
    const field = `<textarea aria-label=Draft style="width: 90vw; height: 60vh" oninput="note(this.value)"></textarea>`;
    await open(`<button>Send</button>${field}<div id=splash style="${SPLASH}">Opening your draft</div>`);
    const target = refOf(await search('Draft'), 'Draft');
    await inPage(`$('#splash').hidden = true`);
    await assertNotes(['Hello'], await call('type', { target, text: 'Hello' }));
  });

  test('a pane that lies over a slide is about that slide', async () => {
    const slide = `<p>The list</p><div id=slide style="${SPLASH}">Order 17</div>`;
    await open(`${slide}<div style="position: fixed; top: 300px" onclick="note('it')">${PANE}</div>`);
    const target = refOf(await search('Board'), 'Board');
    await inPage(`$('#slide').outerHTML = $('#slide').outerHTML; $('#slide').textContent = 'Invoice of Omar'`);
    await assertRefused(target);
  });

  test('a cover of over 1,000 elements is a page of its own, and no loading screen', async () => {
    await open(`${ORDER}<div id=splash style="${SPLASH}"><h1>Shop</h1><p>Nearly there${'<i></i>'.repeat(1000)}</div>`);
    const target = refOf(await search('Delete'), 'Delete');
    await inPage(`$('#splash').hidden = true`);
    await assertRefused(target);
  });

  for (const [how, body, change] of [
    ['behind a loading screen', `${ORDER}<div id=splash style="${SPLASH}">Order 17</div>`, "$('#splash').remove()"],
    [
      'on a slide under its button',
      `<p>The list</p><div id=title style="${SPLASH}">Order 17</div><button style="position: fixed" onclick="note('it')">Delete</button>`,
      "$('#title').outerHTML = $('#title').outerHTML",
    ],
  ]) {
    test(`the record changes ${how}`, async () => {
      await open(body);
      const target = refOf(await search('Delete'), 'Delete');
      await inPage(`${change}; $('#title').textContent = 'Invoice of Omar'`);
      await assertRefused(target);
    });
  }

  /** A pane whose field does something once, between getting the focus and getting its text. */
  const replyPane = (onFocus) => `<main></main><script>
    function show(name) {
      $('main').innerHTML = '<h2>Message</h2><p>From ' + name + '</p><input aria-label=Reply><button>Send</button>';
      $('input').oninput = (event) => note(name + ': ' + event.target.value);
    }
    show('Ines');
    $('input').addEventListener('focus', () => ${onFocus}, { once: true });
  </script>`;
  for (const [what, onFocus] of [
    ['is drawn anew', `show('Ines')`],
    ['loses the focus to a button', `$('button').focus()`],
  ]) {
    test(`text arrives though its field ${what} just before`, async () => {
      const target = refOf(await open(replyPane(onFocus)), 'Reply');
      await assertNotes(['Ines: Thanks'], await call('type', { target, text: 'Thanks' }));
    });
  }

  test('text is not said to have arrived if its field went just before, with its record', async () => {
    const target = refOf(await open(replyPane(`show('Omar')`)), 'Reply');
    await assertOnly('Ines: Thanks', 'type', { target, text: 'Thanks' });
  });

  for (const [when, show] of [
    ['at once', (name) => `show('${name}')`],
    ['in a microtask', (name) => `queueMicrotask(() => show('${name}'))`],
  ]) {
    for (const [tool, args] of [
      ['type', { text: 'T', caret: true }],
      ['press_key', { key: 'T' }],
    ]) {
      test(`${tool} arrives though the focus has its field drawn anew ${when}`, async () => {
        const target = refOf(await open(replyPane(show('Ines'))), 'Reply');
        await assertNotes(['Ines: T'], await call(tool, { target, ...args }));
      });

      test(`${tool} is refused if the focus brings the next record ${when}`, async () => {
        const target = refOf(await open(replyPane(show('Omar'))), 'Reply');
        const reply = await refused(tool, { target, ...args });
        has(reply, 'is gone or has changed');
        await assertNotes([], reply);
      });
    }
  }

  test('text for the caret is refused if every focus has its field drawn anew', async () => {
    const page = `${replyPane('{}')}<script>addEventListener('focusin', () => show('Ines'))</script>`;
    const reply = await refused('type', { target: refOf(await open(page), 'Reply'), text: 'T', caret: true });
    has(reply, 'Nothing was done');
    await assertNotes([], reply);
  });

  /** The click that opens this combobox takes its focus, and the next focus draws the pane anew. */
  const searchPane = (next) => `<main></main><script>
    function show(name) {
      $('main').innerHTML = '<h2>Message</h2><p>From ' + name + '</p>' +
        '<input role=combobox aria-label=Folder aria-autocomplete=list aria-controls=list><ul id=list role=listbox></ul>';
      $('input').oninput = () => ($('ul').innerHTML = '<li role=option>Archive');
      $('ul').onclick = () => note(name);
    }
    show('Ines');
    $('input').onclick = ({ target }) => { target.blur(); target.onfocus = () => show('${next}') };
  </script>`;
  test('an option is found though its combobox is drawn anew just before the search', async () => {
    const target = refOf(await open(searchPane('Ines')), 'Folder');
    await assertNotes(['Ines'], await call('select_option', { target, values: ['Archive'] }));
  });

  test('no option is chosen if its combobox went just before the search, with its record', async () => {
    const target = refOf(await open(searchPane('Omar')), 'Folder');
    const reply = await refused('select_option', { target, values: ['Archive'] });
    has(reply, 'is gone or has changed');
    await assertNotes([], reply);
  });

  test('the same ref works once the change has been shown', async () => {
    const target = refOf(await open(MESSAGE), 'Delete');
    await inPage(`reuse('Omar')`);
    await assertRefused(target);
    await assertNotes(['Omar'], await click(target));
  });

  test('a pane that is drawn anew for the same person is no obstacle', async () => {
    const target = refOf(await open(MESSAGE), 'Delete');
    await inPage(`show('Ines')`);
    await assertNotes(['Ines'], await click(target));
  });

  const FORM = `<main></main><script>
    const draw = (name) => ($('main').innerHTML = '<form onsubmit="note(this.who.value); return false"><h2>Edit user</h2>' +
      '<label>Name <input name=who value=' + name + '></label><label>Note <input name=remark oninput="note(this.value)"></label><button>Save</button></form>');
    draw('Ann');
  </script>`;
  const REUSE = `$('input').value = 'Bob'`;
  for (const [how, code] of Object.entries({
    'is redrawn': `draw('Bob')`,
    'has its nodes reused': REUSE,
    'is redrawn under a new URL': `history.pushState(0, '', '?user=2'); draw('Bob')`,
    'has its nodes reused under a new URL': `history.pushState(0, '', '?user=2'); ${REUSE}`,
  })) {
    test(`a lone form ${how} with Bob's values`, async () => {
      const target = refOf(await open(FORM), 'Save');
      await inPage(code);
      await assertRefused(target);
    });
  }

  for (const [tool, args] of Object.entries({
    type: (target) => ({ target, text: 'late' }),
    fill_form: (target) => ({ fields: [{ target, value: 'late' }], submit: true }),
    press_key: (target) => ({ target, key: 'Enter' }),
  })) {
    test(`browser_${tool} does not reach Bob's form either`, async () => {
      const target = refOf(await open(FORM), '"Note"');
      await inPage(REUSE);
      await assertNotes([], await refused(tool, args(target)));
    });
  }

  test('a toolbar stands above the record, and the next record is shown', async () => {
    const view =
      await open(`<div role=toolbar><button onclick="note($('h2').textContent)">Archive</button><button>Reply</button></div>
      <article><h2>Invoice from Ines</h2><p>Please pay by Friday.</p></article>`);
    await inPage(`$('article').innerHTML = '<h2>Offer from Omar</h2><p>Valid until May.</p>'`);
    await assertRefused(refOf(view, 'Archive'));
  });

  test('a record takes two table rows, and records swap', async () => {
    const record = (name) => `<tr><td class=name>${name}<td>Active
      <tr><td colspan=2><button onclick="note(this.closest('tr').previousElementSibling.cells[0].textContent)">Remove</button>`;
    const view = await open(`<table>${record('Ann')}${record('Bob')}</table>`);
    await inPage(
      `document.querySelectorAll('.name').forEach((cell, index) => (cell.textContent = ['Bob', 'Ann'][index]))`,
    );
    await assertOnly('Ann', 'click', { target: refOf(view, 'button "Remove"') });
  });

  test('Order (1041) becomes Order (1047)', async () => {
    const view = await open(
      `<section><h2>Order (1041)</h2><button onclick="note($('h2').textContent)">Refund</button></section>`,
    );
    await inPage(`$('h2').textContent = 'Order (1047)'`);
    await assertRefused(refOf(view, 'Refund'));
  });

  test('a "Delete these?" dialog gains a record', async () => {
    const view =
      await open(`<dialog><h2>Delete these?</h2><ul><li>draft.txt</ul><button onclick="note($('ul').children.length)">Confirm</button></dialog>
      <script>$('dialog').showModal()</script>`);
    await inPage(`$('ul').insertAdjacentHTML('beforeend', '<li>thesis.pdf')`);
    has(await assertRefused(refOf(view, 'Confirm')), 'thesis.pdf');
  });

  for (const by of ['ref', 'description']) {
    const targetIn = (view) => (by === 'ref' ? refOf(view, 'button "Delete"') : 'button "Delete" in row "Ann"');

    test(`a list that stays as it is takes the click, alone and in a batch, by ${by}`, async () => {
      await assertNotes(['Ann'], await click(targetIn(await open(PEOPLE))));
      await assertNotes(['Ann'], await call('batch', batch(['click', { target: targetIn(await open(PEOPLE)) }])));
    });

    for (const lasts of [700, 3500]) {
      test(`a list re-sorts behind an overlay of ${lasts} ms while the click waits, by ${by}`, async () => {
        const target = targetIn(await open(PEOPLE));
        await inPage(`document.body.insertAdjacentHTML('beforeend', '<div style="position: fixed; inset: 0; background: #fff8"></div>');
          var lifted = new Promise((done) => setTimeout(() => done(fill(['Cy', 'Bob', 'Ann']), $('div').remove()), ${lasts}))`);
        const { text, isError } = await attempt('click', { target });
        await inPage('lifted');
        await assertNotes(isError ? [] : ['Ann'], text);
      });
    }

    test(`a list re-sorts as the pointer arrives, by ${by}`, async () => {
      const view = await open(`<p style="height: 200px"></p>${PEOPLE}`);
      await inPage(
        `$('button').addEventListener('pointerover', () => fill(['Cy', 'Bob', 'Ann']), { once: true })`,
      );
      await assertOnly('Ann', 'click', { target: targetIn(view) });
      // The next page must not open under the pointer.
      await call('hover', { target: 'p' });
    });

    test(`a list re-sorts between the steps of a batch, by ${by}`, async () => {
      const view = await open(`${PEOPLE}<a href=# onclick="fill(['Cy', 'Bob', 'Ann']); return false">Sort</a>`);
      await assertOnly(
        'Ann',
        'batch',
        batch(['click', { target: refOf(view, 'Sort') }], ['click', { target: targetIn(view) }]),
      );
    });

    test(`a batch does not press in a pane that changed unseen, by ${by}`, async () => {
      const view = await open(MESSAGE);
      await inPage(`reuse('Omar')`);
      const target = by === 'ref' ? refOf(view, 'Delete') : 'button "Delete"';
      await assertNotes([], await refused('batch', batch(['wait_for', { time: 0.1 }], ['click', { target }])));
    });
  }

  test('a description does not press in a pane that changed unseen', async () => {
    await open(MESSAGE);
    await inPage(`show('Omar')`);
    await assertRefused('button "Delete"');
  });

  test('an old ref follows its record to another node', async () => {
    const target = refOf(await open(PEOPLE), 'button "Delete"');
    await inPage(`fill(['Cy', 'Bob', 'Ann'])`);
    await call('snapshot');
    await assertNotes(['Ann'], await click(target));
  });

  test('the ref of a record that has gone is refused every time', async () => {
    const target = refOf(await open(PEOPLE), 'button "Delete"');
    await inPage(`fill(['Bob', 'Cy', 'Di'])`);
    await assertRefused(target);
    await assertRefused(target);
  });
});

describe('right at the first try', () => {
  test('Submit, after a date was picked beside it', async () => {
    const view = await open(`<div><label>Date <input readonly onclick="$('table').hidden = false"></label>
      <button onclick="note($('input').value)">Submit</button></div>
      <table hidden onclick="$('input').value = 'May ' + event.target.textContent; this.hidden = true"><tr><td><a href=#>8</a><td><a href=#>9</a></table>`);
    await click(refOf(await click(refOf(view, 'textbox')), 'link "9"'));
    await assertNotes(['May 9'], await click(refOf(view, 'Submit')));
  });

  test("a terminal's only field while its cursor blinks", async () => {
    const view = await open(`<div><div id=log>Welcome</div><span>user$</span> <span id=cursor>█</span>
      <input style="opacity: 0" onkeydown="if (event.key === 'Enter') { note(this.value); log.append(' ran ' + this.value); this.value = '' }"></div>
      <script>setInterval(() => (cursor.textContent = cursor.textContent ? '' : '█'), 170)</script>`);
    const commands = ['ls', 'pwd', 'date', 'exit'];
    for (const text of commands) await call('type', { target: refOf(view, 'textbox'), text, submit: true });
    await assertNotes(commands);
  });

  test('a button whose panel the agent renamed', async () => {
    const view = await open(`<section aria-labelledby=title><h2 id=title>Untitled</h2>
      <input aria-label=Title oninput="$('h2').textContent = this.value"><button onclick="note($('h2').textContent)">Publish</button></section>`);
    await call('type', { target: refOf(view, 'textbox'), text: 'Budget' });
    await assertNotes(['Budget'], await click(refOf(view, 'Publish')));
  });

  test('a toolbar after an autosave changed the URL', async () => {
    const view = await open(
      `<div role=toolbar><button onclick="note('bold')">Bold</button></div><textarea aria-label=Draft>Dear Ann</textarea>`,
    );
    await inPage(`history.replaceState(0, '', '/drafts/4711')`);
    await assertNotes(['bold'], await click(refOf(view, 'Bold')));
  });

  test('Cancel, in a row whose percentage ticks, at the second try at the latest', async () => {
    const row = (name) => `<tr><td>${name}<td class=done>0%<td><button onclick="note('${name}')">Cancel</button>`;
    const view = await open(`<table>${row('a.zip')}${row('b.zip')}</table><script>
      let done = 0;
      setInterval(() => document.querySelectorAll('.done').forEach((cell) => (cell.textContent = (++done / 10).toFixed(1) + '%')), 100);
    </script>`);
    const target = refsOf(view, 'button "Cancel"')[1];
    const first = await attempt('click', { target });
    await assertNotes(['b.zip'], first.isError ? await click(target) : first.text);
  });

  test('a row keeps its ref when others come and go', async () => {
    const target = refsOf(await open(PEOPLE), 'button "Delete"')[1];
    await inPage(
      `$('li').remove(); $('ul').insertAdjacentHTML('beforeend', '<li><span>Di</span> <button>Delete</button>')`,
    );
    await assertNotes(['Bob'], await click(target));
  });

  test('controls that are drawn anew are not printed again', async () => {
    const view = await open(`<section aria-label=Tools></section><p role=status></p><script>
      let count = 0;
      const draw = () => {
        $('section').innerHTML = '<h2>Counter</h2><button onclick="note(++count); draw()">Add</button><button>Help</button>';
        $('p').textContent = 'Count ' + count;
      };
      draw();
    </script>`);
    lacks(await click(refOf(view, 'Add')), 'Help', 'new refs');
    await assertNotes([1, 2], await click(refOf(view, 'Add')));
  });

  test('an icon whose image is swapped on hover takes one click', async () => {
    const image = (colour) =>
      file(
        `<svg xmlns="http://www.w3.org/2000/svg" width="14" height="14"><rect width="14" height="14" fill="${colour}"/></svg>`,
        'image/svg+xml',
      );
    const view =
      await open(`<style>.like { content: url(${image('gray')}) } .like:hover { content: url(${image('red')}?delay=150) }</style>
      <p style="margin: 150px">Post by Ines <span class=like></span></p><script>$('.like').addEventListener('click', () => note('like'))</script>`);
    await assertNotes(['like'], await click(refOf(view, '"like"')));
  });

  test('an icon whose node is replaced on hover takes one click', async () => {
    const view = await open(
      `<button aria-label=Like style="margin: 300px" onclick="note('like')" onmouseenter="this.innerHTML = '<b>♥</b>'"><i>♡</i></button>`,
    );
    await assertNotes(['like'], await click(refOf(view, 'Like')));
  });
});

describe('what changes during the first step of a batch', () => {
  const pane = (onPress) => `<header><button onclick="${onPress}">First</button></header>
    <main><p>Loud</p><h2>Ann</h2><button onclick="note($('h2').textContent)">Delete</button></main>`;
  const steps = (view) =>
    batch(['click', { target: refOf(view, 'First') }], ['click', { target: refOf(view, 'Delete') }]);

  test("is unseen if the page's own timer did it", async () => {
    const view = await open(`${pane("self.isDue = true; setTimeout(() => $('p').textContent = 'Muted', 400)")}
      <script>const timer = setInterval(() => self.isDue && ($('h2').textContent = 'Bob', clearInterval(timer)), 30)</script>`);
    await assertNotes([], await refused('batch', steps(view)));
  });

  test("is the agent's own if that step did it", async () => {
    const view = await open(pane("setTimeout(() => $('h2').textContent = 'Bob', 200)"));
    await assertNotes(['Bob'], await call('batch', steps(view)));
  });
});
