// Makes the reader into the one expression that `page-script` takes. Given a path, it writes that there.

import fs from 'node:fs';
import { fileURLToPath } from 'node:url';

import { buildSync } from 'esbuild';

/** To look these up on the window, for each element, is slow. */
const HOT_GLOBALS = 'Element, HTMLElement, HTMLFormElement, SVGElement, Text, getComputedStyle';

export function bundle(minify = true) {
  const entry = fileURLToPath(new URL('reader/index.js', import.meta.url));
  const options = { bundle: true, globalName: 'reader', target: 'es2022', write: false, minify };
  const { outputFiles } = buildSync({ ...options, entryPoints: [entry], format: 'iife' });
  return `(services) => {\nconst { ${HOT_GLOBALS} } = self;\n${outputFiles?.[0].text}return reader.create(services);\n}`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) fs.writeFileSync(process.argv[2], bundle());
