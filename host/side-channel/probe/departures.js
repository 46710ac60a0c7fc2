// Runs in the page, so it may use nothing outside its one function.
'use strict';

/**
 * Notices the page asking for a navigation, a new tab, a download or a file chooser. Playwright
 * reports each only some time later, and until then the page would look quiet.
 * @param {import('./causes').Causes} causes
 */
function watchDepartures({ now, wrap }) {
  const { apply } = Reflect;
  const { addEventListener } = EventTarget.prototype;

  /** @type {{at: number, event?: Event, within?: boolean} | undefined} */
  let latest;

  /** @type {(element: any) => boolean} */
  const isFileInput = (element) => element?.localName === 'input' && element.type === 'file';

  /** @param {Event} event */
  function onClick(event) {
    const leaves = (/** @type {any} */ element) =>
      isFileInput(element) ||
      ((element.localName === 'a' || element.localName === 'area') &&
        /^(https?|blob|data|file):/.test(element.href));
    if (event.composedPath().some(leaves)) latest = { at: now(), event, within: !opensElsewhere(event) };
  }

  /** @param {any} event */
  function opensElsewhere(event) {
    if (event.type === 'auxclick' || event.ctrlKey || event.metaKey || event.shiftKey) return true;
    return event.composedPath().some((/** @type {any} */ element) => element.target === '_blank');
  }

  /** @param {any} event */
  function onSubmit(event) {
    if (event.target.getAttribute?.('method') !== 'dialog') latest = { at: now(), event, within: true };
  }

  /** @param {any} event */
  function onNavigate(event) {
    if (!event.destination.sameDocument) latest = { at: now(), event, within: true };
  }

  /** The navigation turned out to keep the document. */
  function onStayed() {
    if (latest?.within) latest = undefined;
  }

  /** @type {[any, string, (self: any) => boolean][]} */
  const METHODS = [
    [window, 'open', () => true],
    [HTMLElement.prototype, 'click', isFileInput],
    [HTMLInputElement.prototype, 'showPicker', isFileInput],
    [HTMLFormElement.prototype, 'submit', () => true],
    [History.prototype, 'back', () => true],
    [History.prototype, 'forward', () => true],
    [History.prototype, 'go', () => true],
  ];
  for (const [owner, name, departs] of METHODS) {
    wrap(owner, name, (call, _args, self) => {
      const result = call();
      if (departs(self)) latest = { at: now(), within: owner === History.prototype };
      return result;
    });
  }

  function attach() {
    /** @type {(target: unknown, type: string, listener: (event: Event) => void) => void} */
    const listen = (target, type, listener) => apply(addEventListener, target, [type, listener, true]);
    listen(window, 'click', onClick);
    listen(window, 'auxclick', onClick);
    listen(window, 'submit', onSubmit);
    listen(window, 'popstate', onStayed);
    const navigation = Reflect.get(window, 'navigation');
    if (!(navigation instanceof EventTarget)) return;
    listen(navigation, 'navigate', onNavigate);
    listen(navigation, 'navigatesuccess', onStayed);
  }

  /**
   * How long ago the page last asked, if it has since a time.
   * @param {number} since
   */
  function askedAgoMs(since) {
    return latest && latest.at >= since && !latest.event?.defaultPrevented ? now() - latest.at : Infinity;
  }

  return { askedAgoMs, attach };
}

module.exports = { watchDepartures };
