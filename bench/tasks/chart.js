// A bar chart as SVG. It paints its own background, so it reads the same on any page.

import { number } from '../lib/report.js';

const LABEL_WIDTH = 230;
const PANEL_WIDTH = 175;
const VALUE_WIDTH = 70;
const ROW_HEIGHT = 28;
const BAR_HEIGHT = 16;
const MARGIN = 16;

const STYLE = `
  svg { font: 13px system-ui, sans-serif }
  .ground { fill: #ffffff } text { fill: #1f2328 } .bar { fill: #8c959f } .ours { fill: #0969da }
  .title { font-weight: 600 }
  @media (prefers-color-scheme: dark) {
    .ground { fill: #0d1117 } text { fill: #e6edf3 } .bar { fill: #6e7681 } .ours { fill: #4493f8 }
  }
`;

/** @param {string} text */
const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

/**
 * One panel for each column, each on a linear scale from zero.
 * @param {string[]} columns
 * @param {{label: string, ours: boolean, values: number[]}[]} rows
 */
export function barChart(columns, rows) {
  const width = 2 * MARGIN + LABEL_WIDTH + columns.length * PANEL_WIDTH;
  const height = 2 * MARGIN + (rows.length + 1) * ROW_HEIGHT;
  /** @param {number} row -1 for the titles. */
  const middle = (row) => MARGIN + (row + 1.5) * ROW_HEIGHT;
  /** @type {(x: number, row: number, content: string, kind?: string) => string} */
  const text = (x, row, content, kind = 'label') =>
    `<text class="${kind}" x="${x}" y="${middle(row) + 4}">${escaped(content)}</text>`;

  const panels = columns.flatMap((title, column) => {
    const left = MARGIN + LABEL_WIDTH + column * PANEL_WIDTH;
    const most = Math.max(1, ...rows.map(({ values }) => values[column]));
    const bars = rows.flatMap(({ ours, values }, row) => {
      const length = Math.max(1, Math.round((values[column] / most) * (PANEL_WIDTH - VALUE_WIDTH)));
      const box = `x="${left}" y="${middle(row) - BAR_HEIGHT / 2}" width="${length}" height="${BAR_HEIGHT}"`;
      return [
        `<rect class="${ours ? 'ours' : 'bar'}" ${box}/>`,
        text(left + length + 6, row, number(values[column])),
      ];
    });
    return [text(left, -1, title, 'title'), ...bars];
  });

  return [
    `<svg xmlns="http://www.w3.org/2000/svg" role="img" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">`,
    `<title>${escaped(columns.join(', '))}: lower is better</title>`,
    `<style>${STYLE}</style>`,
    `<rect class="ground" width="${width}" height="${height}" rx="6"/>`,
    ...rows.map(({ label, ours }, row) => text(MARGIN, row, label, ours ? 'title' : 'label')),
    ...panels,
    '</svg>\n',
  ].join('\n');
}
