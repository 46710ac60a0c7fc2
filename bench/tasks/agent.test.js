import assert from 'node:assert/strict';
import { test } from 'node:test';

import { medianRatio } from '../speed/ratios.js';
import { pausing } from '../speed/steps.js';
import { Agent } from './agent.js';
import { cost, total } from './attempt.js';
import { checkboxBeside, enclosingRef, isShown, phrase, ref, refAfter, refUnder, runTogether } from './reading.js';

/** A driver that answers with the given replies, in order. */
function scripted(replies, more = {}) {
  return {
    callsFor: (steps) => steps.map(({ action }) => ({ name: action, args: {} })),
    looksFor: () => [() => ({ name: 'look', args: {} })],
    send: async () => ({ text: replies.shift(), isError: false, ms: 1 }),
    ...more,
  };
}

const click = { action: 'click', ref: 'e1' };
const needSave = (agent) => agent.need('Save', ref(/button "Save"/), { pattern: /Save/ });

test('a ref in a reply needs no look', async () => {
  const agent = new Agent(scripted(['+ button "Save" [ref=e2]']));
  await agent.act(click);
  assert.equal(await needSave(agent), 'e2');
  assert.equal(agent.turns.length, 1);
});

test('a ref from an earlier page is not used', async () => {
  const agent = new Agent(scripted(['button "Save" [ref=e2]', 'Done', 'button "Save" [ref=e9]']));
  await agent.act(click);
  await agent.act({ ...click, loads: true });
  assert.equal(await needSave(agent), 'e9');
  assert.equal(agent.turns.length, 3);
});

test('a repeated query is no evidence', async () => {
  const agent = new Agent(scripted(['No matches for /saved/']));
  await assert.rejects(agent.need('it', phrase(/saved/), { pattern: /saved/ }), /no reply showed/);
});

test("a peer's early look is timed but not charged", async () => {
  const replies = ['- text: Loading', '- button "Save" [disabled, ref=e3]'];
  const agent = new Agent(scripted(replies, { bullets: true, earlyLooksAreFree: true }));
  assert.equal(await needSave(agent), 'e3');
  assert.deepEqual(
    agent.turns.map(({ ms }) => ms),
    [2],
  );
});

test('a line that is gone shows nothing', () => {
  const text = '+ text: walk dog\n- text: walk dog';
  assert.equal(isShown(text, 'walk dog'), false);
  assert.equal(phrase(/gone/)('- text: gone'), undefined);
});

test('a checkbox is taken only from the row of its label', () => {
  const rows = 'listitem\n  checkbox [ref=e1]\n  text: a1\nlistitem\n  text: b2';
  assert.equal(checkboxBeside('a1')(rows), 'e1');
  assert.equal(checkboxBeside('b2')(rows), undefined);
});

test('ancestors are found by depth', () => {
  const tree = 'main [ref=e1]\n  text: x\n  heading [ref=e2]\n    link "a" [ref=e3]';
  assert.equal(enclosingRef(tree, /link/, 2), 'e1');
  assert.equal(enclosingRef(tree, /link/, 3), undefined);
});

test('a ref is taken only from after its landmark, or from under its parent', () => {
  const tree = '+ port [ref=e1]\n+ node "a"\n+   body [ref=e2]\n+ node "b"\n+   port [ref=e3]';
  assert.equal(refAfter(/"a"/, /port/)(tree), 'e3');
  assert.equal(refAfter(/"c"/, /port/)(tree), undefined);
  assert.equal(refUnder(/"a"/, /port/)(tree), undefined);
  assert.equal(refUnder(/"b"/, /port/)(tree), 'e3');
});

test('a wait is a call only if no reply has shown the text', async () => {
  const agent = new Agent(scripted(['+ text: Busy', '- text: Busy\n+ text: Idle']));
  await agent.act(click);
  await agent.waitFor('Idle');
  await agent.waitFor('Idle');
  assert.deepEqual(
    agent.turns.map(({ call }) => call.name),
    ['click', 'wait'],
  );
});

test("a peer's wait that runs out is made again, and pwproxy's fails the task", async () => {
  const slow = (earlyLooksAreFree) => {
    const errors = [true, false];
    const send = async () => ({ text: '', isError: errors.shift(), ms: 1 });
    return new Agent(scripted([], { send, earlyLooksAreFree }));
  };
  const peer = slow(true);
  await peer.waitFor('Idle');
  assert.deepEqual(
    peer.turns.map(({ isError }) => isError),
    [false],
  );
  await assert.rejects(slow(false).waitFor('Idle'), /failed/);
});

test('a signature is joined up', () => {
  const lines =
    'text: pub fn\nlink "pop" [ref=e1] [cursor=pointer]:\n  /url: "#pop"\ntext: () -> T';
  assert.equal(runTogether(lines), 'pubfnpop()->T');
});

test('every turn is billed for the list and all replies so far', () => {
  const { read, calls, billed } = cost([10, 5], 100);
  assert.deepEqual({ read, calls, billed }, { read: 15, calls: 2, billed: 100 + 110 + 115 });
});

test('with a cache, a turn writes what is new at 1.25 and reads the rest at 0.1', () => {
  const task = cost([40, 20], 1000);
  assert.equal(task.cached, 1250 + (100 + 50) + (104 + 25));
  assert.equal(total([task, cost([], 1000)]).cached, 1529 + 1250);
});

test('the pause comes before an action, not before a look, and is not timed', async () => {
  const order = [];
  const send = async ({ name }) => {
    order.push(name);
    setImmediate(() => order.push('later'));
    return { text: name === 'look' ? 'button "Save" [ref=e2]' : '', isError: false, ms: 1 };
  };
  const agent = new Agent(pausing(scripted([], { send }), 50));
  await agent.act(click, click);
  await needSave(agent);
  assert.deepEqual(order, ['click', 'later', 'click', 'look']);
  assert.deepEqual(
    agent.turns.map(({ ms }) => ms),
    [1, 1, 1],
  );
});

test("the best peer is each step's fastest, and a step that a peer never finished is left out", () => {
  const steps = [
    { ms: { pwproxy: 10, tuned: 20, agentBrowser: 5 } },
    { ms: { pwproxy: 10, tuned: 10, agentBrowser: Infinity } },
  ];
  assert.equal(medianRatio(steps, ['tuned', 'agentBrowser']), 1.5);
  assert.equal(medianRatio(steps, ['agentBrowser']), 2);
});
