// A gallery of cards made of divs, with icon buttons on the picture and the caption below it.

const CSS = `
  .gallery { display: flex; flex-wrap: wrap; gap: 16px }
  .card { width: 200px; border: 1px solid #999 }
  .picture { height: 80px; background: #cde; text-align: right }
  .title { font-weight: bold }`;

/** @type {import('../layouts.js').Layout} */
export default {
  kind: 'series',
  controls: [
    { role: 'button', name: 'Favourite' },
    { role: 'button', name: 'Move to bin' },
  ],
  render: (h, ui) => {
    /** @type {(label: string, d: string) => any} */
    const icon = (label, d) =>
      h('svg', { role: 'img', 'aria-label': label, width: 16, height: 16 }, h('path', { d }));
    const cards = ui.each((record, key) =>
      h(
        'div',
        { key, className: 'card' },
        h(
          'div',
          { className: 'picture' },
          ui.button(record, icon('Favourite', 'M8 15 1 6l3-4 4 3 4-3 3 4z')),
          ui.button(record, icon('Move to bin', 'M2 3h12l-2 12H4z')),
        ),
        h(
          'div',
          { className: 'caption' },
          h('div', { className: 'title' }, record.name),
          h('div', {}, h('span', {}, record.amount), ' · ', h('span', {}, ui.status(record))),
        ),
      ),
    );
    return h('div', {}, h('style', {}, CSS), h('div', { className: 'gallery' }, cards));
  },
};
