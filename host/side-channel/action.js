// The call that upstream is running, or ran last.
'use strict';

/** Tools that leave the page as it is. */
const LOOKING = /^browser_(snapshot|find|console_messages|network_requests?|take_screenshot|wait_for)$/;
/** Tools that let an interrupted action go on. */
const CONTINUING = /^browser_(handle_dialog|file_upload)$/;
/** Tools that bring up a document, after which upstream waits for `load` at most. */
const NAVIGATING = /^browser_(navigate(_back|_forward)?|reload|tabs)$/;

const action = {
  /** When it began, by `performance.now()`. */
  began: 0,
  navigates: false,
  /** How many calls may have changed the page. */
  count: 0,
};

/** @param {string} tool */
function begin(tool) {
  if (LOOKING.test(tool)) return;
  action.count++;
  action.navigates = NAVIGATING.test(tool);
  if (!CONTINUING.test(tool)) action.began = performance.now();
}

module.exports = { action, begin };
