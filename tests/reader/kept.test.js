// After seeded random changes, the tree that the reader has kept equals that of a reader which has just begun.

import '../support/light-browser.mjs';

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { wholeContent } from '../../bench/reader/looks.js';
import { bundle } from '../../plugins/page/bundle.mjs';
import { attempt, inPage, open, proxy, times } from './support.js';

const SEEDS = Number(process.env.PWPROXY_FUZZ_CASES ?? 6);
const ROUNDS = 25;

const PAGE = `<style>
  .gone { display: none } .ghost { visibility: hidden } .faint { opacity: 0 } .pressable { cursor: pointer }
  .struck { text-decoration: line-through } .starred::before { content: "★ " } .kept { white-space: pre }
  .open + * { display: none } .open > :first-child { visibility: hidden } :checked + span::after { content: " (on)" }
  .menu > ul { display: none } .menu:hover > ul, .menu:focus-within > ul { display: block }
  section:has(> .pressable) > p { display: none } li:nth-child(3) { text-decoration: line-through }
  .pane { max-height: 30px; overflow: auto }
</style><style id=added></style>
<nav>${times(3, (n) => `<div class=menu id=menu${n}><button>Menu ${n}</button><ul><li><a href=#${n}>Item ${n}</a></ul></div>`)}</nav>
<main>${times(
  4,
  (n) => `<section><h2 id=title${n}>Part ${n}</h2><p>Some <b>words</b> of <a href=/${n}>part ${n}</a>.</p>
    <label for=field${n}>Field ${n}</label><input id=field${n}><input type=checkbox><span>Tick</span>
    <select aria-labelledby=title${n}><option>One<option>Two</select><details><summary>More</summary>Detail</details>
    <ul><li>First <button>Remove</button><li>Second <button>Remove</button></ul>
    <table><tr><th>Name<th>Read<tr><td>Row ${n}<td><input type=checkbox></table>
    <div class=host><i slot=end>Slotted</i>Default</div></section>`,
)}</main>
<script>
  for (const host of document.querySelectorAll('.host'))
    host.attachShadow({ mode: 'open' }).innerHTML = '<p>Shadow <slot></slot></p><div><slot name=end></slot></div>';
</script>`;

/** Runs in the page. It makes a few changes, and says which. */
function change(seed) {
  let state = seed * 2654435761;
  const below = (count) =>
    Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * count);
  const pick = (all) => all[below(all.length)];
  const all = (selector) => [...document.querySelectorAll(selector)];
  const any = () =>
    pick([...all('main *'), ...all('.host').flatMap((it) => [...(it.shadowRoot?.querySelectorAll('*') ?? [])])]);
  const block = () => pick(all('main, main :is(section, li, td, div, details)'));
  const word = () => pick(['alpha', 'beta ', ' gamma', '', 'two\nlines', '北 港']);
  const { sheet } = document.querySelector('#added');
  const changes = {
    text: () => pick([...any().childNodes].filter((it) => it instanceof Text))?.replaceData(0, 3, word()),
    add: () =>
      block().insertAdjacentHTML(
        pick(['afterbegin', 'beforeend']),
        pick(['<p>New</p>', '<button></button>', '<span onclick="">x</span>', 'loose', '<input>']),
      ),
    remove: () => pick(all('section *'))?.remove(),
    move: (element = pick(all('section > *')), into = block()) =>
      element && !element.contains(into) && into.append(element),
    restyle: () =>
      any().classList.toggle(
        pick(['gone', 'ghost', 'faint', 'pressable', 'struck', 'starred', 'kept', 'open', 'pane']),
      ),
    style: () =>
      any().style.setProperty(
        ...pick([
          ['display', 'inline'],
          ['display', 'block'],
          ['visibility', 'visible'],
          ['color', 'white'],
        ]),
      ),
    attribute: () =>
      any().setAttribute(
        ...pick([
          ['aria-label', word()],
          ['role', 'button'],
          ['title', word()],
          ['aria-disabled', 'true'],
          ['slot', 'end'],
          ['contenteditable', ''],
        ]),
      ),
    toggle: () => any().toggleAttribute(pick(['hidden', 'disabled', 'open'])),
    rule: () =>
      below(2) && sheet.cssRules.length > 0
        ? sheet.deleteRule(0)
        : sheet.insertRule(pick(['b { display: none }', 'h2::after { content: "!" }', 'td { cursor: pointer }'])),
    value: () => Object.assign(pick(all('input')) ?? {}, { value: word() }),
    tick: (box = pick(all('[type=checkbox]'))) => box && (box.checked = !box.checked),
    choose: () => Object.assign(pick(all('select')) ?? {}, { selectedIndex: below(2) }),
    focus: () => pick(all('input, button, a')).focus(),
  };
  return Array.from({ length: 1 + below(3) }, () => {
    const name = pick(Object.keys(changes));
    changes[name]();
    return name;
  });
}

/** A second reader, in the page's own world. It hears nothing from the probe, so the page adds no listeners. */
const FRESH_READ = `(() => {
  const reader = createReader({ frame: 0, probeKey: 'none', frameOf() {}, target() {} });
  const [text] = reader.read({ isEffect: true, isTold: false }).edits;
  reader.dispose();
  return text;
})()`;

const withoutRefs = (tree) => tree.replace(/ \[ref=e\d+\]/g, '').trim();

for (let seed = 1; seed <= SEEDS; seed++) {
  test(`the kept tree equals a fresh read, with seed ${seed}`, async () => {
    await open(PAGE);
    await inPage(`void (self.createReader = ${bundle()})`);
    const seen = new Set();
    for (let round = 0; round < ROUNDS; round++) {
      const made = await inPage(`(${change})(${seed * 1000 + round})`);
      const { text } = await (round % 4 === 3
        ? attempt('hover', { target: `#menu${1 + (round % 3)} > button` })
        : attempt('snapshot'));
      const kept = withoutRefs(await wholeContent(proxy, { ref_id: /ref_id: (\w+)/.exec(text)[1], view: 'full' }));
      const fresh = withoutRefs(await inPage(FRESH_READ));
      assert.deepEqual({ made, lines: kept.split('\n') }, { made, lines: fresh.split('\n') });
      seen.add(kept);
    }
    assert.ok(seen.size > ROUNDS / 2, 'the changes hardly showed');
  });
}
