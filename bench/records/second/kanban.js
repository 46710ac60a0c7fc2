// A board whose lanes count their cards. A lane may hold one card, or none.

const LANES = ['Backlog', 'Doing', 'Review'];

/** @type {import('../layouts.js').Layout} */
export default {
  kind: 'series',
  controls: [
    { role: 'combobox', name: 'Priority' },
    { role: 'button', name: 'Assign to me' },
  ],
  within: (record) => `article "${record.name}"`,
  render: (h, ui) => {
    const style = { margin: '8px', padding: '8px', background: '#fff', border: '1px solid #999' };
    const lanes = LANES.map((title, lane) => {
      const own = ui.records.filter((record) => record.key % LANES.length === lane);
      const cards = ui.each(
        (record, key) =>
          h(
            'article',
            { key, style },
            h('a', { href: '#card' }, record.name),
            h(
              'div',
              {},
              h('small', {}, `Estimate ${record.amount}`),
              ' ',
              h('mark', {}, ui.status(record)),
            ),
            h(
              'div',
              {},
              ui.select(record, 'Priority'),
              ui.button(record, 'Assign to me', ['pointerdown', 'click']),
            ),
          ),
        own,
      );
      return h(
        'section',
        { style: { width: '260px', background: '#eee' } },
        h('h2', {}, `${title} (${own.length})`),
        h('div', {}, cards),
        h('button', { type: 'button' }, 'Add a card'),
      );
    });
    return h('div', { style: { display: 'flex', gap: '12px' } }, ...lanes);
  },
};
