// What reaches the page when an agent acts. Each page notes what its handlers were given.

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import {
  assertNotes,
  attempt,
  call,
  click,
  crossSite,
  has,
  inPage,
  lacks,
  lineOf,
  open,
  page,
  refOf,
  refused,
} from './support.js';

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
