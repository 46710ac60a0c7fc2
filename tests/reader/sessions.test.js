// Refs, when one connection has several sessions.

import '../support/light-browser.mjs';

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { assertNotes, assertRefused, batch, call, click, has, open, PEOPLE, refOf, refsOf, refused } from './support.js';

test("sessions never share a ref, and another session's is refused with that session's id", async () => {
  const newSession = async () => /\b[0-9a-f]{8}\b/.exec(await call('create_new_session'))[0];
  const first = await newSession();
  const theirs = await open(PEOPLE);
  await newSession();
  const ours = await open(PEOPLE);
  assert.deepEqual(
    refsOf(ours, /./).filter((ref) => refsOf(theirs, /./).includes(ref)),
    [],
  );

  const target = refOf(theirs, 'button "Delete"');
  has(await assertRefused(target), first);
  has(await refused('batch', batch(['click', { target }])), first);
  await click(target, { session_id: first });
  await assertNotes([]);
  has(await call('evaluate', { function: '() => notes.join()', session_id: first }), '"Ann"');
});
