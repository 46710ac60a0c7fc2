// A row's popover, drawn outside the table as a portal is. It stands beside the highlighted row.

const ROW_PX = 40;

/** @type {import('../layouts.js').Layout} */
export default {
  kind: 'lone',
  controls: [
    { role: 'button', name: 'Duplicate' },
    { role: 'button', name: 'Void' },
  ],
  render: (h, ui) => {
    /** @type {(key: string, cells: string[], isOpen?: boolean) => unknown} */
    const row = (key, cells, isOpen = false) => {
      const more = {
        type: 'button',
        'aria-label': 'More',
        'aria-haspopup': 'dialog',
        'aria-expanded': String(isOpen),
        'aria-controls': isOpen ? 'actions' : undefined,
      };
      return h(
        'tr',
        { key, style: { height: `${ROW_PX}px`, background: isOpen ? '#cde' : 'none' } },
        ...cells.map((cell) => h('td', {}, cell)),
        h('td', { style: { textAlign: 'right' } }, h('button', more, '⋯')),
      );
    };
    const rows = [
      row('above', ['Harbour Books', '$95', 'Paid']),
      ...ui.each((record, key) => row(key, [record.name, record.amount, ui.status(record)], true)),
      row('below', ['Mill Street Bakery', '$60', 'Paid']),
    ];
    const style = {
      position: 'absolute',
      top: `${ROW_PX}px`,
      left: '604px',
      display: 'grid',
      padding: '8px',
      boxShadow: '0 0 6px #888',
    };
    const popover = ui.each((record, key) =>
      h(
        'div',
        { key, id: 'actions', role: 'dialog', 'aria-label': 'Actions', style },
        ui.button(record, 'Duplicate'),
        ui.button(record, 'Void', ['mousedown', 'click']),
      ),
    );
    return h(
      'div',
      { style: { position: 'relative' } },
      h('table', { style: { width: '600px', borderCollapse: 'collapse' } }, h('tbody', {}, rows)),
      h('div', {}, popover),
    );
  },
};
