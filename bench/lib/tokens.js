// Token counts with the o200k encoding.

import { createRequire } from 'node:module';
import path from 'node:path';

import { nodeModules } from './install.js';

/** @type {{countTokens(text: string, options: object): number} | undefined} */
let encoding;

/** @param {string} text */
export function countTokens(text) {
  const loaded = (encoding ??= createRequire(path.join(nodeModules('.'), 'index.js'))(
    'gpt-tokenizer/encoding/o200k_base',
  ));
  return /** @type {number} */ (loaded.countTokens(text, { disallowedSpecial: new Set() }));
}
