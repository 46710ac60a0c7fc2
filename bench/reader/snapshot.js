// Parses a tree in the line format of upstream's snapshots.

/**
 * A line of text has the role `text`, and a line such as `/url` has that as its role.
 * @typedef {object} Node
 * @property {string} line As it was written.
 * @property {string} role
 * @property {string} name
 * @property {string[]} attributes Such as `checked` and `level=2`.
 * @property {string} text What follows the colon.
 * @property {Node[]} children
 */

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const QUOTED_KEY = /^'((?:[^']|'')*)'/s;
const NODE = new RegExp(
  String.raw`^([/\w-]+)(?: (${QUOTED}))?((?: \[(?:${QUOTED}|[^\]])*\])*)(?::(?: (.*))?)?$`,
  's',
);
const ATTRIBUTE = new RegExp(String.raw`\[((?:${QUOTED}|[^\]])*)\]`, 'g');

/** @param {string} written */
function unquote(written) {
  if (!written.startsWith('"')) return written;
  // YAML has `\x7f`, which JSON lacks.
  const json = written.replace(/\\./g, (escape) => (escape === '\\x' ? '\\u00' : escape));
  return /** @type {string} */ (JSON.parse(json));
}

/**
 * @param {string} snapshot
 * @returns {Node[]} Every node, in the document's order.
 */
export function parseSnapshot(snapshot) {
  /** @type {Node[]} */
  const nodes = [];
  /** @type {Node[]} */
  const ancestors = [];
  for (const written of snapshot.split('\n')) {
    const [, indent, line] = /^( *)- (.*)$/s.exec(written) ?? [];
    if (line === undefined) continue;
    const match = NODE.exec(line.replace(QUOTED_KEY, (_, key) => key.replaceAll("''", "'")));
    if (!match) throw new Error(`not a line of a snapshot: ${written}`);
    const [, role, name = '', attributes, text = ''] = match;
    const node = {
      line,
      role,
      name: unquote(name),
      attributes: [...attributes.matchAll(ATTRIBUTE)].map(([, attribute]) => attribute),
      text: unquote(text),
      children: [],
    };
    const depth = indent.length / 2;
    ancestors[depth - 1]?.children.push(node);
    ancestors[depth] = node;
    nodes.push(node);
  }
  return nodes;
}
