'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');

const { lineReader, send } = require('../../host/side-channel/wire');

test("the host's lines are found wherever the chunks are cut", () => {
  const ours = ['begin', 'request'].map(
    (name) => `{"jsonrpc":"2.0","method":"pwproxy/${name}","params":{"a":"é😀"}}`,
  );
  const quoting = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${ours[0]}}`;
  const input = Buffer.from([ours[0], quoting, '', '{}', ours[1], ''].join('\n'));
  for (let size = 1; size <= input.length; size++) {
    const lines = [];
    const read = lineReader((line) => lines.push(line));
    for (let start = 0; start < input.length; start += size) read(input.subarray(start, start + size));
    assert.deepEqual(lines, ours, `in chunks of ${size}`);
  }
});

test('half a surrogate pair is replaced, and text that looks like its escape is kept', (t) => {
  const write = t.mock.method(process.stdout, 'write', () => true);
  send('console', { text: '\ud83d 😀 \\ud83d \\\udc00' });
  write.mock.restore();
  const [line] = write.mock.calls[0].arguments;
  assert.ok(line.startsWith('{"pwproxy":'));
  assert.equal(JSON.parse(line).text, '\ufffd 😀 \\ud83d \\\ufffd');
});
