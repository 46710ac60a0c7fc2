'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');

const { encode, lineReader } = require('../../host/side-channel/entry/lines');

test('lines are found wherever the chunks are cut, and end only at a newline', () => {
  const sent = ['{"a":"é😀"}', '{"b":"one\u2028two\u2029"}', '{}'];
  const input = Buffer.from(`${sent.join('\n')}\n{"unfinished"`);
  for (let size = 1; size <= input.length; size++) {
    const lines = [];
    const read = lineReader((line) => lines.push(line));
    for (let start = 0; start < input.length; start += size) read(input.subarray(start, start + size));
    assert.deepEqual(lines, sent, `in chunks of ${size}`);
  }
});

test('half a surrogate pair is replaced, and text that looks like its escape is kept', () => {
  const line = encode({ text: '\ud83d 😀 \\ud83d \\\udc00' });
  assert.equal(JSON.parse(line).text, '\ufffd 😀 \\ud83d \\\ufffd');
});
