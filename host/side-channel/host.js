// What this copy of the side channel knows of its session, and its way to the host.
'use strict';

/**
 * @typedef {object} Attachment
 * @property {(kind: string, fields?: object) => void} tell Sends the host a line.
 * @property {(cause: string) => void} giveUp Ends the browser, for all sessions in it.
 * @property {() => import('./shared/calls').Call} call The call whose work is being done.
 * @property {() => import('./shared/calls').Call} latestCall
 * @property {() => boolean} hasNeighbours Whether another session is using the browser.
 * @property {() => boolean} isAnotherWorking Whether another session of this process has a call running.
 * @property {any} config Upstream's settings.
 * @property {boolean} isOurs Whether a recovery may write to the context. Somebody's own browser or
 *   profile goes on without us, and may be newer than any checkpoint.
 */

/** `attach` fills it in before any other module uses it. */
const host = /** @type {Attachment & {redact: (text: string) => string}} */ ({ redact: (text) => text });

module.exports = { host };
