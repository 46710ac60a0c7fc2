// A cart with steppers in one CSS grid. With no roles or rows, only the cells' places make lines.

const CSS = `
  .cart { display: grid; grid-template-columns: 220px 120px 100px 200px 100px }
  .cell { padding: 8px; border-bottom: 1px solid #ccc }
  .head { font-weight: bold }`;

/** @type {import('../layouts.js').Layout} */
export default {
  kind: 'series',
  controls: [
    { role: 'button', name: '−' },
    { role: 'button', name: '+' },
    { role: 'checkbox', name: 'Gift' },
  ],
  render: (h, ui) => {
    const heads = ['Item', 'Quantity', 'Price', 'Delivery', 'Wrapping'].map((title) =>
      h('div', { className: 'cell head' }, title),
    );
    const lines = ui.each((record, key) =>
      [
        [record.name],
        [
          ui.button(record, '−', ['pointerdown']),
          h('span', {}, ' 1 '),
          ui.button(record, '+', ['pointerdown']),
        ],
        [record.amount],
        [ui.status(record)],
        [h('label', {}, ui.checkbox(record), 'Gift')],
      ].map((content, at) => h('div', { key: `${key}.${at}`, className: 'cell' }, ...content)),
    );
    const total = ui.records.reduce((sum, { amount }) => sum + Number(amount.slice(1)), 0);
    return h(
      'div',
      {},
      h('style', {}, CSS),
      h('div', { className: 'cart' }, ...heads, lines.flat()),
      h('div', {}, `Total $${total}`),
    );
  },
};
