// The pages that the soak and the scale benchmark work on: lists of orders. Chromium gets them as
// HTML from `site.js`, and `stand-in.js` plays them without a browser.

export const SECTIONS = ['Home', 'Orders', 'Customers', 'Products', 'Reports', 'Help'];
export const EXPORT_BYTES = 50_000;

/**
 * @param {number} list
 * @param {number} rows
 */
export const listPath = (list, rows) => `orders?list=${list}&rows=${rows}`;

/** @param {string} url */
export function listAt(url) {
  const query = new URL(url, 'http://127.0.0.1').searchParams;
  return { list: Number(query.get('list')), rows: Number(query.get('rows')) };
}

/**
 * No order's name is part of another's.
 * @param {number} list
 * @param {number} row
 */
export const orderName = (list, row) => `Order L${list}R${row}X`;

/**
 * @param {number} list
 * @param {number} row
 */
export const customer = (list, row) => `buyer${(list * 104729 + row * 7919) % 1000003}@example.com`;
