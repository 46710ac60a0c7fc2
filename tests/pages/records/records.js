// Draws the records that the server sends, behind the agent's back, and reports each press.
'use strict';

const LAYOUTS = {
  table: ['table', 'tr', '<td class="name"></td><td class="age"></td><td><button>Delete</button></td>'],
  list: ['ul', 'li', '<input type="checkbox"> <span class="name"></span> <small class="age"></small>'],
  cards: ['div', 'div', '<div><h3 class="name"></h3></div><div><p class="age"></p><button>Delete</button></div>'],
};

const root = document.querySelector('main');

/** `nodes` is `keyed` (a record keeps its nodes), `reused` (a place does) or `replaced`. */
function draw({ layout, nodes, records, age }) {
  const [listTag, rowTag, inner] = LAYOUTS[layout];
  const old = [...(root.firstElementChild?.children ?? [])];
  const list = nodes === 'replaced' ? document.createElement(listTag) : root.firstElementChild;
  const make = () => Object.assign(document.createElement(rowTag), { innerHTML: inner });
  const rows = records.map(([id, name], place) => {
    const kept = { keyed: old.find((row) => row.id === id), reused: old[place] }[nodes];
    const row = Object.assign(kept ?? make(), { id });
    row.querySelector('.name').textContent = name;
    row.querySelector('.age').textContent = `${age}s ago`;
    return row;
  });
  list.replaceChildren(...rows);
  root.replaceChildren(list);
}

root.addEventListener('click', ({ target }) => {
  // Synchronous, so that the server knows before the click is answered.
  const request = new XMLHttpRequest();
  request.open('POST', `/pressed/${target.closest('[id]').id}`, false);
  request.send();
});

async function follow(step) {
  for (; ; step++) {
    draw(await (await fetch(`/step/${step}`)).json());
  }
}

follow(Number(root.dataset.step));
