// Every role, name, state and text of upstream's snapshot can be reached through pwproxy, on all
// the benchmarks' applications. PWPROXY_BIN names the binary.

import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';

import { undoAll } from '../../bench/lib/cleanup.js';
import { startProxy } from '../../bench/lib/servers.js';
import { newGuide } from '../../bench/reader/guide.js';
import { missingFrom } from '../../bench/reader/oracle.js';
import { TOURS } from '../../bench/reader/tours.js';

const SHOWN_PER_PAGE = 40;

describe('the comparison', () => {
  const snapshot = `- main [ref=e1]:
  - heading "Orders" [level=1] [ref=e2]
  - generic "Totals" [ref=e3]:
    - text: Due in
    - generic [ref=e4]: 3 days
  - 'link "Order: 1" [ref=e5] [cursor=pointer]':
    - /url: /orders/1
  - button [ref=e6]
  - button "\ue001 Edit" [ref=e7]
  - button "Edit" [ref=e8]
  - checkbox "Paid" [checked] [ref=e9]
  - textbox "Note" [ref=e10]:
    - /placeholder: Optional
    - text: "42"
  - listitem [ref=e11]: Ada
  - generic [ref=e12]: Draft`;
  const lines = snapshot.split('\n');

  test('allows other wrappers, spacing, guesses and additions', () => {
    const view = `- main [ref=e1] [scrolls]:
  - heading [level=1] [ref=e2]: Orders
  - generic "Totals" [ref=e3]: "Due in\\n3 days"
  - link [ref=e4]:
    - /url: /orders/1
    - generic "arrow" [guessed] [ref=e5]
    - text: "Order: 1"
  - button "Edit" [ref=e6]
  - button "trash" [guessed] [ref=e7]
  - button [ref=e8]: Edit
  - checkbox "Paid" [checked] [covered] [ref=e9]
  - textbox "Note" [ref=e10]:
    - /placeholder: Optional
    - text: "42"
  - listitem "Ada" [ref=e11]
  - textbox [ref=e12]: Draft`;
    assert.deepEqual(missingFrom(snapshot, view), []);
  });

  test('finds any line that is dropped', () => {
    for (const [at, line] of lines.entries()) {
      const missing = missingFrom(snapshot, lines.toSpliced(at, 1).join('\n'));
      assert.notDeepEqual(missing, [], `it did not miss ${line}`);
    }
  });

  test('names the line whose role, name, state, text or URL differs', () => {
    for (const [from, to, line] of [
      ['checkbox', 'switch', 'checkbox "Paid" [checked] [ref=e9]'],
      ['"Paid"', '"Paid up"', 'checkbox "Paid" [checked] [ref=e9]'],
      [' [checked]', '', 'checkbox "Paid" [checked] [ref=e9]'],
      ['level=1', 'level=2', 'heading "Orders" [level=1] [ref=e2]'],
      ['3 days', '4 days', 'generic [ref=e4]: 3 days'],
      ['/orders/1', '/orders/10', '/url: /orders/1'],
    ]) {
      assert.deepEqual(missingFrom(snapshot, snapshot.replace(from, to)), [line]);
    }
  });
});

describe("all of upstream's snapshot is in the full view", () => {
  let started;
  after(async () => {
    await started?.then((client) => client.close()).catch(() => {});
    undoAll();
  });

  for (const [application, tour] of Object.entries(TOURS)) {
    test(application, async (context) => {
      const client = await (started ??= startProxy({ env: { MCP_TIMEOUT_SECONDS: '170' } }));
      // An unsaved notebook would hold up the next navigation.
      context.after(() => client.call('browser_close'));
      const failures = [];
      const guide = await newGuide(client, (page, { snapshot, fullView }) => {
        assert.notDeepEqual(missingFrom(snapshot, ''), [], `${page} is blank`);
        const missing = missingFrom(snapshot, fullView);
        if (missing.length === 0) return;
        const shown = missing.slice(0, SHOWN_PER_PAGE).map((line) => `  ${line}`);
        failures.push(`${page} lacks ${missing.length} of upstream's lines:`, ...shown);
      });
      await tour(guide);
      if (failures.length > 0) assert.fail(failures.join('\n'));
    });
  }
});
