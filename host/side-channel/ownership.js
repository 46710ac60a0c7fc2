// Whether the browser's context is pwproxy's to write to.
'use strict';

/**
 * A context that pwproxy made, or had made, ends with it. A borrowed one is somebody's browser or
 * profile, which goes on without us and may be newer than any checkpoint. Only the host can tell which.
 */
function isOurs() {
  return process.env.PWPROXY_BROWSER_CONTEXT !== 'borrowed';
}

module.exports = { isOurs };
