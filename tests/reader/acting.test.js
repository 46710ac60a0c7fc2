// What reaches the page when an agent acts. Each page notes what its handlers were given.

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import {
  assertNotes,
  attempt,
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
  refsOf,
  refused,
  search,
  times,
} from './support.js';

/** The click must be refused, and nothing may reach the page. */
async function assertRefused(target) {
  const reply = await attempt('click', { target });
  await assertNotes([], reply.text);
  assert.ok(reply.isError, reply.text);
  has(reply.text, 'Nothing was done');
  return reply.text;
}

/** The call must reach this record, or be refused and reach none. */
async function assertOnly(record, tool, args) {
  const { text, isError } = await attempt(tool, args);
  await assertNotes(isError ? [] : [record], text);
}

const batch = (...steps) => ({
  steps: steps.map(([tool, args]) => ({ tool: `browser_${tool}`, arguments: args })),
});

/** A message whose pane `show` draws anew, and whose nodes `reuse` keeps. */
const MESSAGE = `<main></main><script>
  let sender;
  const show = (name) => ($('main').innerHTML = '<h2>Message</h2><p>From ' + (sender = name) + '</p><button onclick="note(sender)">Delete</button>');
  const reuse = (name) => ($('p').textContent = 'From ' + (sender = name));
  show('Ines');
</script>`;

/** Rows whose nodes stay where they are when `fill` gives them other records. */
const PEOPLE = `<ul>${times(3, () => '<li><span></span> <button>Delete</button>')}</ul><script>
  const fill = (names) => document.querySelectorAll('li').forEach((row, index) => {
    row.firstChild.textContent = names[index];
    for (const type of ['onpointerdown', 'onclick']) row.querySelector('button')[type] = () => notes.includes(names[index]) || note(names[index]);
  });
  fill(['Ann', 'Bob', 'Cy']);
</script>`;

describe('never the wrong record', () => {
  for (const how of ['show', 'reuse']) {
    test(`a detail pane comes to be about another person (${how})`, async () => {
      const target = refOf(await open(MESSAGE), 'Delete');
      await inPage(`${how}('Omar')`);
      has(await assertRefused(target), 'Omar');
    });
  }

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

describe('checkboxes', () => {
  const CLIPPED = 'position: absolute; width: 1px; height: 1px; overflow: hidden; clip: rect(0, 0, 0, 0)';
  const box = (more) => `<input id=box type=checkbox onchange="note(this.checked)" ${more}>`;
  for (const [name, html] of Object.entries({
    'a checkbox clipped to 1 px in its label': `<label>${box(`style="${CLIPPED}"`)} Alerts</label>`,
    'a switch clipped to 1 px before its label': `${box(`role=switch style="${CLIPPED}"`)}<label for=box>Alerts</label>`,
    'a checkbox under its label': `${box('')}<label for=box style="position: absolute; left: 0; padding: 9px; background: white">Alerts</label>`,
  })) {
    test(`${name} is set through the label`, async () => {
      const target = refOf(await open(html), /(checkbox|switch) "Alerts"/);
      has(await click(target), '[checked]');
      for (const value of ['true', 'false'])
        await call('fill_form', { fields: [{ target, type: 'checkbox', value }] });
      await assertNotes([true, false]);
    });
  }

  test("a link in a hidden checkbox's label is not pressed", async () => {
    const view = await open(
      `<label>${box(`style="${CLIPPED}"`)}I accept <a href=# onclick="note('link')">the terms and conditions of sale</a></label>`,
    );
    await assertNotes([true], await click(refOf(view, 'checkbox')));
  });
});

describe('sliders', () => {
  const set = (target, value) => ({ fields: [{ target, type: 'slider', value }] });
  const range = (more) => `<input type=range aria-label=Volume min=0 max=100 value=10 ${more}>`;

  for (const events of [['keyup'], ['pointerup'], ['change'], ['keyup', 'pointerup']]) {
    test(`a range whose application commits on ${events.join(' or ')}`, async () => {
      const view = await open(range(events.map((type) => `on${type}="note(this.value)"`).join(' ')));
      const reply = await call('fill_form', set(refOf(view, 'slider'), '73'));
      assert.equal(await inPage('notes.at(-1)'), '73', reply);
      has(reply, /slider.*\b73\b/);
    });
  }

  test('browser_type moves a range too', async () => {
    const reply = await call('type', {
      target: refOf(await open(range('onkeyup="note(this.value)"')), 'slider'),
      text: '40',
    });
    assert.equal(await inPage('notes.at(-1)'), '40', reply);
  });

  const aria = (
    script,
  ) => `<div id=track style="position: relative; width: 400px; height: 20px; margin: 20px; background: silver">
    <div id=thumb role=slider tabindex=0 aria-label=Price aria-valuemin=0 aria-valuemax=50
      style="position: absolute; width: 16px; height: 20px; margin-left: -8px; background: black"></div></div>
    <script>
      let value;
      const move = (to) => { value = Math.max(0, Math.min(50, Math.round(to))); thumb.ariaValueNow = value; thumb.style.left = value * 2 + '%' };
      move(10);
      ${script}
    </script>`;
  for (const [input, script] of Object.entries({
    keys: 'thumb.onkeydown = ({ key }) => move(value + ({ ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }[key] ?? 0))',
    'the pointer': `thumb.onpointerdown = ({ pointerId }) => thumb.setPointerCapture(pointerId);
      thumb.onpointermove = ({ buttons, clientX }) => buttons && move((clientX - track.offsetLeft) / 8)`,
  })) {
    test(`an ARIA slider that takes only ${input}`, async () => {
      const reply = await call('fill_form', set(refOf(await open(aria(script)), 'slider'), '32'));
      assert.equal(await inPage('value'), 32, reply);
    });
  }

  test('a value that the slider cannot take is not reported as set', async () => {
    const target = refOf(await open(range('step=10')), 'slider');
    has(await refused('fill_form', set(target, '73')), /\b70\b/);
    has(await refused('fill_form', set(target, '500')), /\b100\b/);
    assert.equal(await inPage(`$('input').value`), '70');
  });

  test('a value that is no number moves nothing', async () => {
    const target = refOf(await open(range('oninput="note(this.value)"')), 'slider');
    await assertNotes([], await refused('fill_form', set(target, 'loud')));
  });
});

describe('comboboxes and listboxes', () => {
  const options = (names) =>
    names.map((name) => `<li role=option ${name === 'Peru' ? 'aria-disabled=true' : ''}>${name}`).join('');
  const COUNTRIES = options(['Chile', 'Nigeria', 'Niger', 'Peru']);
  const COMBOBOX = `<div id=box role=combobox tabindex=0 aria-label=Country aria-expanded=false aria-controls=list>Choose</div><script>
    box.onclick = () => {
      if (box.ariaExpanded === 'true') return;
      box.ariaExpanded = true;
      setTimeout(() => {
        document.body.insertAdjacentHTML('beforeend', '<ul id=list role=listbox>${COUNTRIES}</ul>');
        list.onclick = ({ target }) => { note((box.textContent = target.textContent)); box.ariaExpanded = false; list.remove() };
      }, 150);
    };
  </script>`;

  test('a combobox is opened, and the option chosen', async () => {
    const reply = await call('select_option', {
      target: refOf(await open(COMBOBOX), 'combobox'),
      values: ['Niger'],
    });
    await assertNotes(['Niger'], reply);
    has(reply, /combobox.*Niger/);
  });

  test('browser_fill_form does the same', async () => {
    const target = refOf(await open(COMBOBOX), 'combobox');
    await assertNotes(
      ['Chile'],
      await call('fill_form', { fields: [{ target, type: 'combobox', value: 'Chile' }] }),
    );
  });

  test('a combobox that offers options once it is typed into', async () => {
    const view =
      await open(`<input role=combobox aria-label=City aria-autocomplete=list aria-controls=list><ul id=list role=listbox></ul><script>
      $('input').oninput = async ({ target }) => {
        await fetch('/cities?delay=200');
        list.innerHTML = ['Oslo', 'Osaka'].filter((it) => it.startsWith(target.value)).map((it) => '<li role=option>' + it).join('');
      };
      list.onclick = ({ target }) => { note(($('input').value = target.textContent)); list.innerHTML = '' };
    </script>`);
    await assertNotes(
      ['Osaka'],
      await call('select_option', { target: refOf(view, 'combobox'), values: ['Osaka'] }),
    );
  });

  test('a listbox takes several options', async () => {
    const view = await open(`<ul role=listbox aria-label=Countries aria-multiselectable=true
      onclick="event.target.ariaSelected = event.target.ariaSelected !== 'true'">${COUNTRIES}</ul>`);
    await call('select_option', { target: refOf(view, 'listbox'), values: ['Chile', 'Niger'] });
    assert.deepEqual(
      await inPage(`[...document.querySelectorAll('[aria-selected=true]')].map((it) => it.textContent)`),
      ['Chile', 'Niger'],
    );
  });

  test('an option that is missing is answered with those that there are', async () => {
    const reply = await refused('select_option', {
      target: refOf(await open(COMBOBOX), 'combobox'),
      values: ['Spain'],
    });
    has(reply, 'Chile', 'Nigeria');
    await assertNotes([], reply);
  });

  test('a disabled option is not chosen', async () => {
    const reply = await refused('select_option', {
      target: refOf(await open(COMBOBOX), 'combobox'),
      values: ['Peru'],
    });
    has(reply, 'disabled');
    await assertNotes([], reply);
  });

  test('a <select> takes a label or a value, and lists its options for any other', async () => {
    const view = await open(
      '<select aria-label=Size onchange="note(this.value)"><option value=s>Small<option value=m>Medium<option value=l>Large</select>',
    );
    const target = refOf(view, 'combobox');
    for (const value of ['Large', 'm']) await call('select_option', { target, values: [value] });
    has(await refused('select_option', { target, values: ['Huge'] }), 'Small', 'Large');
    await assertNotes(['l', 'm']);
  });
});

describe('forms', () => {
  const FORM = `<form onsubmit="note(Object.fromEntries(new FormData(this))); return false">
    <label>Name <input name=who required></label><label>Code <input name=code oninput="this.value = this.value.toUpperCase()"></label>
    <label>Plan <select name=plan><option>Free<option>Team</select></label><label>Referrer <input disabled></label>
    <label><input type=checkbox name=news> News</label><button type=button onclick="note('cancel')">Cancel</button><button>Join</button></form>`;
  const fieldsIn = (view, values) =>
    Object.entries(values).map(([name, value]) => ({
      target: refOf(view, `"${name}"`),
      type: { Plan: 'combobox', News: 'checkbox' }[name] ?? 'textbox',
      value,
    }));

  test('each field has its outcome, and the form is submitted once', async () => {
    const fields = fieldsIn(await open(FORM), { Name: 'Ann', Code: 'ab', Plan: 'Team', News: 'true' });
    const reply = await call('fill_form', { fields, submit: true });
    await assertNotes([{ who: 'Ann', code: 'AB', plan: 'Team', news: 'on' }], reply);
    has(lineOf(reply, 'submitted'), ...fields.map((it) => it.target), new RegExp(`${fields[1].target} .*changed`));
  });

  test('without `submit` it is only filled', async () => {
    await assertNotes([], await call('fill_form', { fields: fieldsIn(await open(FORM), { Name: 'Ann' }) }));
    assert.equal(await inPage(`$('input').value`), 'Ann');
  });

  test('a field that fails is named, the others are filled, and nothing is submitted', async () => {
    const fields = fieldsIn(await open(FORM), { Name: 'Ann', Referrer: 'Bob', Code: 'X' });
    const reply = await refused('fill_form', { fields, submit: true });
    has(reply, /Referrer.*disabled/, 'not submitted');
    await assertNotes([], reply);
    assert.deepEqual(await inPage(`[$('form').who.value, $('form').code.value]`), ['Ann', 'X']);
  });

  test('a form that the browser holds back is not said to be submitted', async () => {
    const { text } = await attempt('fill_form', {
      fields: fieldsIn(await open(FORM), { Code: 'X' }),
      submit: true,
    });
    await assertNotes([], text);
    has(text, await inPage(`$('input').validationMessage`));
    lacks(text, /(?<!not )submitted/);
  });

  test('a form whose last field takes line breaks is submitted, and gains none', async () => {
    const view = await open(
      `<form onsubmit="note($('textarea').value); return false"><textarea aria-label=Comment></textarea><button>Post</button></form>`,
    );
    await assertNotes(
      ['Fine'],
      await call('fill_form', { fields: fieldsIn(view, { Comment: 'Fine' }), submit: true }),
    );
  });

  test('`submit` must be a boolean', async () => {
    has(
      await refused('fill_form', { fields: fieldsIn(await open(FORM), { Name: 'Ann' }), submit: 'later' }),
      'submit',
    );
    assert.equal(await inPage(`$('input').value`), '');
  });
});

describe('offsets', () => {
  const pad = (...types) => `<canvas aria-label=Pad width=300 height=200 style="margin: 40px"
    ${types.map((type) => `on${type}="note([event.offsetX, event.offsetY])"`).join(' ')}></canvas>`;

  test('a click', async () => {
    await assertNotes([[30, 170]], await click(refOf(await open(pad('click')), 'Pad'), { offset: [30, 170] }));
  });

  test('a click in the corner', async () => {
    await assertNotes([[0, 0]], await click(refOf(await open(pad('click')), 'Pad'), { offset: [0, 0] }));
  });

  test('a click in a frame of another site', async () => {
    const view = await open(
      `<iframe src="${crossSite(page(pad('click')))}" width=500 height=400 style="margin: 50px"></iframe>`,
    );
    await assertNotes([[30, 170]], await click(refOf(view, 'Pad'), { offset: [30, 170] }));
  });

  test('a hover', async () => {
    await call('hover', { target: refOf(await open(pad('mousemove')), 'Pad'), offset: [250, 20] });
    assert.deepEqual(await inPage('notes.at(-1)'), [250, 20]);
  });

  test('a drag within one element', async () => {
    const target = refOf(await open(pad('mousedown', 'mouseup')), 'Pad');
    await assertNotes(
      [
        [10, 20],
        [200, 150],
      ],
      await call('drag', { startTarget: target, startOffset: [10, 20], endTarget: target, endOffset: [200, 150] }),
    );
  });

  test('one that is no pair of numbers is refused', async () => {
    const target = refOf(await open(pad('mousedown')), 'Pad');
    for (const offset of [[1], [1, 2, 3], ['left', 'top'], { x: 1, y: 2 }])
      has(await refused('click', { target, offset }), 'offset');
    has(await refused('drag', { startTarget: target, endTarget: target, endOffset: [5] }), 'endOffset');
    await assertNotes([]);
  });

  test('one outside the target presses nothing else', async () => {
    const view = await open(
      `${pad('click')}<button style="position: absolute; left: 400px; top: 40px; width: 200px; height: 200px" onclick="note('other')">Other</button>`,
    );
    for (const offset of [
      [450, 100],
      [-20, -20],
      [1e9, 1e9],
    ])
      has(await refused('click', { target: refOf(view, 'Pad'), offset }), /offset/);
    await assertNotes([]);
  });
});

describe('the caret and keys', () => {
  test('`caret` types where the focus is, and keeps the text', async () => {
    await open(
      `<input aria-label=Other><input id=line aria-label=Line value="Dear , hello"><script>line.focus(); line.setSelectionRange(5, 5)</script>`,
    );
    await call('type', { text: 'Ann', caret: true });
    assert.deepEqual(await inPage(`[$('input').value, line.value]`), ['', 'Dear Ann, hello']);
  });

  test('`caret` in an editor goes on where keys have put it', async () => {
    const target = refOf(await open('<div contenteditable>sum()</div>'), 'textbox');
    await call('press_key', { target, key: 'End' });
    await call('press_key', { key: 'ArrowLeft' });
    await call('type', { target, text: 'i', caret: true });
    assert.equal(await inPage(`$('div').textContent`), 'sum(i)');
  });

  test('`caret` in a field that had no focus adds to its end', async () => {
    await call('type', {
      target: refOf(await open('<input aria-label=Line value=Dear>'), 'textbox'),
      text: ' Ann',
      caret: true,
    });
    assert.equal(await inPage(`$('input').value`), 'Dear Ann');
  });

  test('`caret` finds the focus in a frame of another site', async () => {
    const view = await open(
      `<iframe src="${crossSite(page('<input aria-label=Line oninput="note(this.value)">'))}"></iframe>`,
    );
    await click(refOf(view, 'textbox'));
    await assertNotes(['a', 'ab'], await call('type', { text: 'ab', caret: true }));
  });

  test('typing needs a target or `caret`', async () => {
    await open('<input aria-label=Line autofocus oninput="note(this.value)">');
    has(await refused('type', { text: 'lost' }), 'target', 'caret');
    await assertNotes([]);
  });

  const KEYS = ['First', 'Second']
    .map((name) => `<input aria-label=${name} onkeydown="note('${name} ' + event.key)" onclick="note('click')">`)
    .join('');

  test('a key is aimed and repeated', async () => {
    await open(`${KEYS}<script>$('input').focus()</script>`);
    await call('press_key', { key: 'ArrowUp', repeat: 2 });
    await call('press_key', { key: 'ArrowDown', target: 'textbox "Second"', repeat: 3 });
    await assertNotes([...Array(2).fill('First ArrowUp'), ...Array(3).fill('Second ArrowDown')]);
  });

  test('a bad `repeat` or `target` presses no key', async () => {
    await open(`${KEYS}<script>$('input').focus()</script>`);
    for (const repeat of [-1, 2.5, 1e6, 'often']) has(await refused('press_key', { key: 'a', repeat }), 'repeat');
    for (const target of ['e99999999', 'textbox "Third"', '#absent'])
      await refused('press_key', { key: 'a', target });
    await assertNotes([]);
  });
});

describe('browser_wait_for', () => {
  test('`timeout` lets it wait for longer than it would', async () => {
    await open('<p>Queued</p>');
    await inPage(`setTimeout(() => ($('p').textContent = 'Export ready'), 6500)`);
    has(await call('wait_for', { text: 'Export ready', timeout: 30 }), /^\+.*Export ready/m);
  });

  test('it gives up after `timeout`, and says so', async () => {
    await open('<p>Queued</p>');
    has(await refused('wait_for', { text: 'Export ready', timeout: 0.5 }), 'Export ready', '0.5 s');
    has(await refused('wait_for', { textGone: 'Queued', timeout: 0.5 }), 'Queued', 'gone');
  });

  test('any visible match counts, and no hidden one', async () => {
    await open(
      `<p hidden>Saved</p><p hidden>Failed</p><p>Saved</p><iframe src="${crossSite(page('<p>Framed words</p>'))}"></iframe>`,
    );
    for (const text of ['Saved', 'Framed words']) has(await call('wait_for', { text, timeout: 5 }), text);
    await refused('wait_for', { text: 'Failed', timeout: 0.5 });
    await refused('wait_for', { textGone: 'Saved', timeout: 0.5 });
  });

  test('its answer for `textGone` says "gone"', async () => {
    await open('<p>Uploading</p>');
    await inPage(`setTimeout(() => $('p').remove(), 800)`);
    has(await call('wait_for', { textGone: 'Uploading' }), /Uploading.*gone/);
    assert.equal(await inPage(`$('p')`), null);
  });

  const logging = (lines) => `var count = 0, timer = setInterval(() => {
    $('ul').insertAdjacentHTML('beforeend', '<li>Step ' + ++count);
    if (count === ${lines}) clearInterval(timer);
  }, 150)`;

  test('`quiet` waits until the page has stopped changing', async () => {
    await open('<ul></ul>');
    await inPage(logging(12));
    has(await call('wait_for', { quiet: true, timeout: 20 }), 'quiet');
    assert.equal(await inPage('count'), 12);
  });

  test('`quiet` says when the page did not stop', async () => {
    await open('<ul></ul>');
    await inPage(logging(Infinity));
    has(await refused('wait_for', { quiet: true, timeout: 1.5 }), /not .*quiet/);
  });

  test('bad arguments are refused', async () => {
    await open('<p>Here</p>');
    for (const timeout of [-1, 1e9, 'soon']) has(await refused('wait_for', { text: 'Here', timeout }), 'timeout');
    has(await refused('wait_for', { quiet: 'very' }), 'quiet');
    has(await refused('wait_for', {}), 'text');
  });
});

describe('an application that is still starting or working', () => {
  // A worker's timer cannot be watched from the page, so only what the page shows says that it is at work.
  const LATER = `<script>
    const later = (then) => (new Worker(URL.createObjectURL(new Blob(['setTimeout(() => postMessage(0), 1500)']))).onmessage = then);
  </script><style>@keyframes turn { to { rotate: 1turn } } .spinner { width: 30px; height: 30px; border: 3px dotted; animation: turn 1s infinite }</style>`;
  const SIGNS = {
    'a spinner': '<div class=spinner></div>',
    'aria-busy': '<div aria-busy=true>Report</div>',
    'a progress bar': '<progress></progress>',
  };

  for (const [sign, html] of Object.entries({ 'an empty shell': '', ...SIGNS })) {
    test(`${sign} at the start is waited for`, async () => {
      has(
        await open(
          `${LATER}<div id=app>${html}</div><script>later(() => (app.innerHTML = '<button>Compose</button>'))</script>`,
        ),
        'button "Compose"',
      );
    });
  }

  for (const [sign, html] of Object.entries(SIGNS)) {
    test(`${sign} that an action brought up is waited for`, async () => {
      await open(
        `${LATER}<button onclick="out.innerHTML = '${html}'; later(() => (out.innerHTML = 'Total: 4711'))">Run</button><div id=out></div>`,
      );
      const reply = await click('button "Run"');
      has(reply, 'Total: 4711');
      lacks(reply, /still busy/);
    });
  }

  test('the reply says so if it is still at it', async () => {
    await open(`${LATER}<button onclick="out.innerHTML = '${SIGNS['a spinner']}'">Run</button><div id=out></div>`);
    has(await click('button "Run"'), /still/, 'browser_wait_for');
  });

  test('a bar that shows a quota is no sign of work', async () => {
    const view = await open(
      `<h1>Drive</h1><progress aria-label=Quota value=3 max=10></progress><button onclick="note('new')">New</button>`,
    );
    lacks(view + (await click('button "New"')), /still/);
  });
});

describe('failures say what to do', () => {
  for (const [cover, style] of Object.entries({
    tour: 'inset: 0; padding: 200px',
    banner: 'inset: 0 0 auto; height: 120px',
  })) {
    test(`a button under a ${cover}: one line names the cover and its controls`, async () => {
      await open(`<button onclick="note('buy')">Buy</button><div style="position: fixed; ${style}; background: wheat">
        <p>Welcome aboard</p><button onclick="note('more')">More</button><button onclick="this.parentNode.remove()">Skip</button></div>`);
      const line = lineOf(await refused('click', { target: 'button "Buy"' }), 'covered by');
      has(line, 'Welcome aboard', /"More" \[ref=/, /"Skip" \[ref=/);
      await click(/"Skip" \[ref=(e\d+)/.exec(line)[1]);
      await assertNotes(['buy'], await click('button "Buy"'));
    });
  }

  test('a frame under a cover', async () => {
    await open(`<iframe src="${page(`<button onclick="note('buy')">Buy</button>`)}"></iframe>
      <div style="position: fixed; inset: 0; padding: 200px; background: wheat"><button>Skip</button></div>`);
    const reply = await refused('click', { target: refOf(await search('Buy'), 'button "Buy"') });
    has(reply, /covered by.*"Skip" \[ref=/);
    await assertNotes([], reply);
  });

  test('a button that is only partly covered is pressed', async () => {
    await open(`<button style="width: 300px" onclick="note('buy')">Buy</button>
      <div style="position: fixed; inset: 0 auto 0 0; width: 220px; background: wheat" onclick="note('cover')"></div>`);
    await assertNotes(['buy'], await click('button "Buy"'));
  });

  test('a disabled button, and a read-only field', async () => {
    const view = await open(
      `<button disabled>Pay</button><button aria-disabled=true onclick="note('send')">Send</button><input aria-label=Total readonly value=4>`,
    );
    for (const name of ['Pay', 'Send'])
      has(await refused('click', { target: refOf(view, name) }), new RegExp(`"${name}".*is disabled`));
    has(await refused('type', { target: refOf(view, 'Total'), text: '5' }), 'read-only');
    await assertNotes([]);
  });

  test('a button that is enabled a moment later is pressed', async () => {
    const view = await open(`<button disabled onclick="note('pay')">Pay</button>`);
    await inPage(`setTimeout(() => ($('button').disabled = false), 300)`);
    await assertNotes(['pay'], await click(refOf(view, 'Pay')));
  });

  for (const target of ['li button', 'button "Delete"', "getByRole('button')"]) {
    test(`${target} fits several elements: the candidates have refs`, async () => {
      await open(PEOPLE);
      const reply = await refused('click', { target });
      await assertNotes([], reply);
      await assertNotes(['Bob'], await click(refOf(reply, 'Bob')));
    });
  }

  test("a timeout is told without Playwright's internals", async () => {
    await open(`<style>@keyframes slide { to { margin-left: 600px } }</style>
      <button id=hidden hidden>Hidden</button><button style="animation: slide 0.3s infinite linear">Runaway</button>`);
    has(await refused('click', { target: '#hidden' }), /not on the screen|hidden|visible/);
    has(await refused('click', { target: '#absent' }), '#absent');
    lacks(
      (await attempt('click', { target: 'button "Runaway"' })).text,
      /_raceAgainstModalStates|locator\.|Call log/,
    );
  });
});

describe('sessions on one connection', () => {
  test("never share a ref, and another session's is refused with that session's id", async () => {
    const newSession = async () => /\b[0-9a-f]{8}\b/.exec(await call('create_new_session'))[0];
    const first = await newSession();
    const theirs = await open(PEOPLE);
    await newSession();
    const ours = await open(PEOPLE);
    assert.deepEqual(
      refsOf(ours, /./).filter((ref) => refsOf(theirs, /./).includes(ref)),
      [],
    );

    const target = refOf(theirs, 'button "Delete"');
    has(await assertRefused(target), first);
    has(await refused('batch', batch(['click', { target }])), first);
    await click(target, { session_id: first });
    await assertNotes([]);
    has(await call('evaluate', { function: '() => notes.join()', session_id: first }), '"Ann"');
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
