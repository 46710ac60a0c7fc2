// How views, lists, screenshots and searches use what is on the screen.

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';

import {
  assertNotes,
  call,
  click,
  has,
  inPage,
  lacks,
  open,
  proxy,
  refOf,
  refsOf,
  refused,
  search,
  times,
  virtualList,
} from './support.js';

const NO_CHANGES = 'No changes';

describe('views use the layout', () => {
  const LONG = times(
    150,
    (n) =>
      `<section style="height: 200px; display: flow-root"><h2>Chapter ${n}</h2><p>Story ${n} is told here.</p><button>Mark ${n}</button></section>`,
  );

  test('what is in the viewport goes first', async () => {
    const view = await open(`${LONG}<script>document.querySelectorAll('section')[99].scrollIntoView()</script>`);
    has(view, 'Story 100 ', 'button "Mark 100"', 'button "Mark 102"', /left out|more/);
    lacks(view, 'button "Mark 50"');
  });

  test('what is covered is marked or folded, and its cover is shown', async () => {
    const view = await open(`${LONG}<div style="position: fixed; inset: 0; background: #0008">
      <div style="margin: 200px; background: white"><p>We use cookies</p><button>Accept</button></div></div>`);
    const [front, behind] = view.split('(covered)');
    has(front, 'We use cookies', 'button "Accept"');
    lacks(front, 'button "Mark');
    assert.ok(behind, view);
  });

  test('a button under a banner is marked, and one beside it is not', async () => {
    const view = await open(`<button>Help</button><button style="position: fixed; bottom: 20px">Buy</button>
      <div style="position: fixed; inset: auto 0 0; height: 100px; background: gold">Sale ends today</div>`);
    has(view, /button "Help".*\n\(covered\)\nbutton "Buy"/);
    assert.equal(view.match(/covered/g).length, 1, view);
  });

  test('browser_scroll moves the page, and shows what is there', async () => {
    await open(LONG);
    const height = await inPage('innerHeight');
    const reply = await call('scroll', { direction: 'down', screens: 10 });
    const top = await inPage('scrollY');
    assert.ok(top > 8 * height && top <= 10 * height, `${top} px down`);
    const middle = await inPage(
      `document.elementFromPoint(300, innerHeight / 2).closest('section').lastChild.textContent`,
    );
    has(reply, `button "${middle}"`);
    lacks(reply, 'button "Mark 1"');
    has(await call('scroll', { direction: 'bottom' }), 'button "Mark 150"', 'bottom');
    await call('scroll', { direction: 'top' });
    assert.equal(await inPage('scrollY'), 0);
  });

  test('browser_scroll moves a pane, also sideways, and not the page', async () => {
    const view = await open(`<div role=region aria-label=Plan style="width: 300px; height: 100px; overflow: auto">
      <p style="width: 3000px; height: 900px">Wide plan</p></div>${LONG}`);
    for (const direction of ['right', 'down']) await call('scroll', { target: refOf(view, '"Plan"'), direction });
    assert.deepEqual(await inPage(`[$('div').scrollLeft > 0, $('div').scrollTop > 0, scrollY]`), [true, true, 0]);
  });

  test('browser_scroll moves a form whose fields have the names of its own measures', async () => {
    const fields = ['scrollTop', 'scrollHeight', 'clientHeight', 'scrollBy', 'scrollTo'];
    const view = await open(`<form aria-label=Parts style="height: 100px; overflow: auto">
      ${fields.map((name) => `<input type=hidden name=${name}>`).join('')}
      <ul>${times(30, (n) => `<li>Part ${n}</li>`)}</ul></form>`);
    const target = refOf(view, '"Parts"');
    has(await call('scroll', { target, direction: 'bottom' }), 'bottom');
    assert.ok((await inPage(`$('li').getBoundingClientRect().top`)) < -300);
    has(await call('scroll', { target, gather: 100 }), /\b30 rows/);
  });

  test('browser_scroll refuses bad arguments', async () => {
    await open(LONG);
    for (const args of [
      { direction: 'north' },
      { screens: -1 },
      { screens: 1e9 },
      { gather: -5 },
      { gather: 1e9 },
      { target: 'e99999999' },
    ]) {
      has(await refused('scroll', args), /direction|screens|gather|e99999999/);
    }
    assert.equal(await inPage('scrollY'), 0);
  });
});

describe('long lists', () => {
  const ENDLESS = `<ul></ul><script>
    let count = 0;
    const more = () => { for (let n = 0; n < 20; n++) $('ul').insertAdjacentHTML('beforeend', '<li style="height: 50px">Post ' + ++count + ' here') };
    more();
    let loading;
    onscroll = () => {
      if (scrollY + innerHeight > document.body.scrollHeight - 100) loading ??= fetch('/more?delay=100').then(() => (more(), (loading = null)));
    };
  </script>`;

  test('scrolling a virtual list shows its next rows, which can be pressed', async () => {
    const view = await open(virtualList(500));
    has(await call('scroll', { target: refOf(view, 'Parcels'), direction: 'bottom' }), 'Parcel 500 ');
    await assertNotes([500], await click(refsOf(await call('snapshot'), 'button "Track"').at(-1)));
  });

  test('a virtual list is gathered whole, to be searched and paged', async () => {
    const view = await open(virtualList(200));
    has(await call('scroll', { target: refOf(view, 'Parcels'), gather: 1000 }), /\b200 rows/, /\ball\b/);
    has(await search('Parcel 137 '), 'Parcel 137 sent');
    let all = '';
    for (let number = 1; number === 1 || all.includes(`page=${number})`); number++)
      all += await call('get_content', { page: number });
    const found = [...all.matchAll(/Parcel (\d+) sent/g)].map(([, n]) => Number(n));
    assert.deepEqual(
      found,
      Array.from({ length: 200 }, (_, index) => index + 1),
    );
  });

  test("a gathered row's button presses that row", async () => {
    await open(virtualList(100));
    await call('scroll', { gather: 1000 });
    const found = await search('Parcel 37 sent');
    await assertNotes(
      [37],
      await click(refOf(found.slice(found.lastIndexOf('Parcel 37 sent')), 'button "Track"')),
    );
  });

  test('an endless list is gathered up to the limit, which is stated', async () => {
    await open(ENDLESS);
    has(await call('scroll', { gather: 100 }), /\b1\d\d rows/, 'limit');
    has(await search('Post 99 '), 'Post 99 here');
    assert.ok((await inPage('count')) <= 140);
  });

  test('gathering where there is no list says so', async () => {
    await open('<p>Only this</p>');
    has(await call('scroll', { gather: 50 }), /no list/i);
  });
});

describe('screenshots', () => {
  const BUTTON = `<button style="position: absolute; left: 200px; top: 200px; width: 80px; height: 40px">Save</button>`;

  test('one that is being taken, as by the live view, does not undo a resize', async () => {
    await open(BUTTON);
    const code = `async (page) => {
      const [usual, widths] = [page.viewportSize(), new Set()];
      for (let delay = 0; delay < 48; delay += 4) {
        const taking = page.screenshot({ type: 'jpeg' });
        await page.waitForTimeout(delay);
        await Promise.all([page.setViewportSize({ width: 500, height: 400 }), taking]);
        widths.add(await page.evaluate('innerWidth'));
        await page.setViewportSize(usual);
      }
      return 'Widths: ' + [...widths].join(' and ') + '.';
    }`;
    has(await call('run_code_unsafe', { code }), 'Widths: 500.');
  });

  async function picture(args) {
    const { result } = await proxy.request('tools/call', {
      name: 'browser_take_screenshot',
      arguments: { type: 'png', ...args },
    });
    const image = result.content.find((item) => item.type === 'image');
    assert.ok(image && !result.isError, JSON.stringify(result));
    return image.data;
  }

  /** A picture's size, and whether the given box of it holds a colour. The page decodes it. */
  const measure = (data, box = [0, 0, 1, 1]) =>
    inPage(`(async () => {
    const image = await createImageBitmap(await (await fetch('data:image/png;base64,${data}')).blob());
    const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
    context.drawImage(image, 0, 0);
    const hasColour = context.getImageData(${box}).data.some((red, at, all) => at % 4 === 0 && Math.abs(red - all[at + 1]) > 50);
    return { width: image.width, height: image.height, hasColour };
  })()`);

  test('`labels` draws at the controls, and leaves nothing behind', async () => {
    await open(BUTTON);
    const [plain, labelled] = [await picture({}), await picture({ labels: true })];
    const above = [195, 180, 60, 18];
    assert.equal((await measure(plain, above)).hasColour, false);
    assert.equal((await measure(labelled, above)).hasColour, true);
    assert.equal((await measure(labelled, [400, 0, 400, 600])).hasColour, false);
    assert.ok((await picture({})) === plain, 'the labels stayed');
    has(await call('press_key', { key: 'Shift' }), NO_CHANGES);
  });

  test('`zoom` enlarges the target', async () => {
    const target = refOf(await open(BUTTON), 'Save');
    const [plain, zoomed] = [
      await measure(await picture({ target })),
      await measure(await picture({ target, zoom: 4 })),
    ];
    assert.deepEqual([plain.width, plain.height], [80, 40]);
    // It may show a little of what is around the target.
    assert.ok(
      zoomed.width >= 320 && zoomed.width < 480 && zoomed.height >= 160 && zoomed.height < 320,
      JSON.stringify(zoomed),
    );
    assert.equal(await inPage(`$('button').getBoundingClientRect().width`), 80);
  });

  test('`zoom` needs a target and a sensible factor', async () => {
    const target = refOf(await open(BUTTON), 'Save');
    has(await refused('take_screenshot', { zoom: 2 }), 'target');
    for (const zoom of [-1, 1000, 'big']) has(await refused('take_screenshot', { target, zoom }), 'zoom');
  });
});

describe('search', () => {
  const PIERS =
    '<p>Boats leave from the North pier at noon.</p><h2>Elsewhere</h2><p>The pier to the north is shut.</p>';

  test('words in quotes find those words', async () => {
    await open(PIERS);
    has(await search('"North pier"'), 'Boats leave from the North pier');
    has(await call('find', { text: '"North pier"' }), 'Boats leave from the North pier');
    lacks(await search('"pier North"'), 'Boats', 'shut');
  });

  test('a role and a quoted name still find the control', async () => {
    const view = await open(`${PIERS}<button>North pier</button>`);
    assert.equal(refOf(await search('button "North pier"'), 'button'), refOf(view, 'button'));
  });
});

test('a form that covers the page is read, whatever its fields are named', async () => {
  const names = ['matches', 'getBoundingClientRect', 'getElementsByTagName', 'localName'];
  const view = await open(`<button>Behind</button>
    <form style="position: fixed; inset: 0; background: white">
      ${names.map((name) => `<input name=${name} aria-label=${name}>`).join('')}
      <button type=button onclick="note('found')">Find</button>
    </form>`);
  has(view, '(covered)\nbutton "Behind"');
  has(await refused('click', { target: refOf(view, 'button "Behind"') }), 'is covered by');
  await assertNotes(['found'], await click(refOf(view, 'button "Find"')));
});
