// A person's mouse and keyboard, on their way to the page.

import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';

import { useAction } from './action.js';
import { inWords, ofSession, post } from './api.js';

const BUTTONS = ['left', 'middle', 'right'];
const DOUBLE_PRESS_MS = 500;
const PIXELS_PER_LINE = 40;
const MOST_EVENTS_AT_ONCE = 100;

/** Keys that make no sense without the person's own layout. What they write comes as text. */
const COMPOSING_KEYS = ['Dead', 'Process', 'Unidentified', 'AltGraph', 'Compose'];

/** @typedef {{type: string, [field: string]: unknown}} Input */

/**
 * Sends events in order, one request at a time. Moves that pile up meanwhile become the last of them.
 * @param {string} session
 * @param {(problem: string) => void} report
 * @returns {(event: Input) => Promise<void>}
 */
function sender(session, report) {
  /** @type {Input[]} */
  const waiting = [];
  let isSending = false;
  return async (event) => {
    if (event.type === 'move' && waiting.at(-1)?.type === 'move') waiting.pop();
    waiting.push(event);
    // A problem stays until the next try, or the key's own release would wipe it.
    if (['down', 'keydown', 'text'].includes(event.type)) report('');
    if (isSending) return;
    isSending = true;
    while (waiting.length) {
      const events = waiting.splice(0, MOST_EVENTS_AT_ONCE);
      await post(ofSession(session, 'input'), { events }).catch((error) => report(inWords(error)));
    }
    isSending = false;
  };
}

/** @param {{session: string, viewport: string, hasDialog: boolean, onLeave: () => void}} props */
export function Controls({ session, viewport, hasDialog, onLeave }) {
  const [problem, setProblem] = useState('');
  const send = useMemo(() => sender(session, setProblem), [session]);
  const surface = useRef(/** @type {SVGSVGElement | null} */ (null));
  // Only a field gets pasted and composed text, and a phone's keyboard.
  const field = useRef(/** @type {HTMLTextAreaElement | null} */ (null));
  /** What each key that is down was sent as, since Shift may be let go before it. */
  const held = useRef(/** @type {Map<string, string>} */ (new Map())).current;
  const pressed = useRef(/** @type {Set<number>} */ (new Set())).current;
  const lastEscape = useRef(-Infinity);

  const releaseKeys = () => {
    for (const key of held.values()) void send({ type: 'keyup', key });
    held.clear();
  };
  useEffect(() => void (hasDialog || field.current?.focus()), [hasDialog]);

  /** @param {MouseEvent} event */
  const pointOf = ({ clientX, clientY }) => {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(surface.current?.getScreenCTM()?.inverse());
    return { x, y };
  };
  /** @type {(type: string, event: MouseEvent) => void} */
  const sendButton = (type, event) =>
    void send({ type, ...pointOf(event), button: BUTTONS[event.button], clicks: Math.min(3, event.detail) || 1 });
  /** @param {MouseEvent} event */
  const onMouseDown = (event) => {
    event.preventDefault();
    field.current?.focus();
    if (!BUTTONS[event.button]) return;
    pressed.add(event.button);
    sendButton('down', event);
  };
  /** @param {WheelEvent} event */
  const onWheel = (event) => {
    event.preventDefault();
    const unit = event.deltaMode ? PIXELS_PER_LINE : 1;
    void send({ type: 'wheel', ...pointOf(event), dx: event.deltaX * unit, dy: event.deltaY * unit });
  };

  /** @param {KeyboardEvent} event */
  const onKeyDown = (event) => {
    const { key, code, ctrlKey, metaKey, shiftKey } = event;
    event.stopPropagation();
    const isPaste = ((ctrlKey || metaKey) && key.toLowerCase() === 'v') || (shiftKey && key === 'Insert');
    const isText = !/^[ -~]+$/.test(key) || (key.length === 1 && event.getModifierState('AltGraph'));
    if (event.isComposing || isPaste || isText || COMPOSING_KEYS.includes(key)) return;
    event.preventDefault();
    if (key === 'Escape' && !event.repeat) {
      if (event.timeStamp - lastEscape.current < DOUBLE_PRESS_MS) return onLeave();
      lastEscape.current = event.timeStamp;
    }
    held.set(code, key);
    void send({ type: 'keydown', key });
  };
  /** @param {KeyboardEvent} event */
  const onKeyUp = ({ code, key }) => {
    // macOS tells of no key that goes up while Command is down.
    if (key === 'Meta') return releaseKeys();
    if (held.has(code)) void send({ type: 'keyup', key: held.get(code) });
    held.delete(code);
  };
  /** @param {Event & {isComposing?: boolean}} event */
  const onText = ({ isComposing }) => {
    if (isComposing || !field.current?.value) return;
    void send({ type: 'text', text: field.current.value });
    field.current.value = '';
  };

  const [, , width, height] = viewport.split(' ');
  return (
    <>
      <textarea
        ref={field}
        class="keys"
        aria-label="Keyboard of the page. Press Escape twice to leave it."
        autocomplete="off"
        autocapitalize="off"
        spellcheck={false}
        onKeyDown={onKeyDown}
        onKeyUp={onKeyUp}
        onInput={onText}
        onCompositionEnd={onText}
        onBlur={releaseKeys}
      />
      <svg ref={surface} viewBox={viewport} aria-hidden="true">
        <rect
          class="surface"
          width={width}
          height={height}
          onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
          onMouseDown={onMouseDown}
          onMouseUp={(event) => pressed.delete(event.button) && sendButton('up', event)}
          onMouseMove={(event) => send({ type: 'move', ...pointOf(event) })}
          onWheel={onWheel}
          onContextMenu={(event) => event.preventDefault()}
        />
      </svg>
      {problem && (
        <p class="veil" role="alert">
          {problem}
        </p>
      )}
    </>
  );
}

/**
 * An alert, confirm or prompt, which is in no picture of the page.
 * @param {{session: string, dialog: {kind: string, message: string}, mayAnswer: boolean}} props
 */
export function PageDialog({ session, dialog: { kind, message }, mayAnswer }) {
  const { run, isBusy, problem } = useAction();
  const [text, setText] = useState('');
  const form = useRef(/** @type {HTMLFormElement | null} */ (null));
  // The page takes no keys until this is answered.
  useLayoutEffect(() => /** @type {HTMLElement | undefined} */ (form.current?.elements[0])?.focus(), [mayAnswer]);
  /** @param {boolean} accept */
  const answer = (accept) =>
    run(ofSession(session, 'input'), { events: [{ type: 'dialog', accept, ...(kind === 'prompt' && { text }) }] });
  return (
    <form
      ref={form}
      class="form page-dialog"
      aria-label="The page’s dialog"
      onSubmit={(event) => (event.preventDefault(), answer(true))}
    >
      <h3>The page shows a dialog ({kind})</h3>
      <p>{message}</p>
      {mayAnswer && kind === 'prompt' && (
        <input
          aria-label="Answer"
          autocomplete="off"
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
      )}
      {mayAnswer && (
        <div class="bar">
          <button class="primary" disabled={isBusy}>
            OK
          </button>
          {kind !== 'alert' && (
            <button type="button" disabled={isBusy} onClick={() => answer(false)}>
              Cancel
            </button>
          )}
        </div>
      )}
      {problem && (
        <p class="bad" role="alert">
          {problem}
        </p>
      )}
    </form>
  );
}
