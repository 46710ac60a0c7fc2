// What the browser shows now, and taking it over.

import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';

import { useAction } from './action.js';
import { ofSession } from './api.js';
import { classes } from './format.js';
import { Controls, PageDialog } from './input.jsx';
import { screen } from './stream.js';

/** @import { LiveSession, Session } from './types.js' */

/**
 * Draws a session's frames, and skips those that come while one is being decoded.
 * @param {string} session
 */
function useScreen(session) {
  const canvas = useRef(/** @type {HTMLCanvasElement | null} */ (null));
  const [viewport, setViewport] = useState('');
  const [absence, setAbsence] = useState('');
  const [mark, setMark] = useState(
    /** @type {{at: number, box: Record<string, number>} | undefined} */ (undefined),
  );
  useLayoutEffect(() => {
    /** @type {{jpeg: string, width: number, height: number} | undefined} */
    let newest;
    let isDrawing = false;
    const draw = async () => {
      isDrawing = true;
      for (let frame; newest && frame !== newest;) {
        frame = newest;
        const image = Object.assign(new Image(), { src: `data:image/jpeg;base64,${frame.jpeg}` });
        const isDecoded = await image.decode().then(
          () => true,
          () => false,
        );
        if (!isDecoded || !newest || !canvas.current) continue;
        const size = { width: image.naturalWidth, height: image.naturalHeight };
        if (canvas.current.width !== size.width || canvas.current.height !== size.height)
          Object.assign(canvas.current, size);
        canvas.current.getContext('2d')?.drawImage(image, 0, 0);
        setViewport(`0 0 ${frame.width} ${frame.height}`);
        setAbsence('');
      }
      isDrawing = false;
    };
    screen.show = (of, message) => {
      if (of !== session) return;
      if (message.type === 'mark') {
        const { x, y, width, height } = message;
        setMark({ at: performance.now(), box: { x, y, width, height } });
      } else if (message.type === 'no-screen') {
        newest = undefined;
        setViewport('');
        setAbsence(message.reason);
      } else if (message.type === 'frame') {
        newest = message;
        if (!isDrawing) void draw();
      }
    };
  }, [session]);
  return { canvas, viewport, absence, mark, unmark: () => setMark(undefined) };
}

/**
 * @param {object} props
 * @param {string} props.session
 * @param {LiveSession} [props.live]
 * @param {Session} [props.stored]
 * @param {boolean} props.mayControl
 * @param {boolean} props.isStale
 * @param {boolean} props.wantsScreen
 * @param {(wanted: boolean) => void} props.setWantsScreen
 */
export function LiveView({ session, live, stored, mayControl, isStale, wantsScreen, setWantsScreen }) {
  const { canvas, viewport, absence, mark, unmark } = useScreen(session);
  const [isFull, setIsFull] = useState(false);
  const { run, isBusy, problem } = useAction();
  const mainButton = useRef(/** @type {HTMLButtonElement | null} */ (null));
  const isTaken = Boolean(live?.taken_over);
  const hasControl = isTaken && mayControl && !isStale;
  const isOpen = Boolean(live) && wantsScreen;
  const hasPicture = Boolean(live?.has_browser && viewport);
  const fills = isFull && isOpen;

  // On another page a mark would frame something that nobody touched.
  useLayoutEffect(unmark, [live?.url, isOpen]);

  // What the view covers is out of a keyboard's reach too.
  useEffect(() => {
    const covered = [...document.querySelectorAll('.top button, .sessions, .calls, .details')];
    covered.forEach((part) => part.toggleAttribute('inert', fills));
    return () => covered.forEach((part) => part.removeAttribute('inert'));
  }, [fills]);

  const toggleControl = async () => {
    if (isBusy || !(await run(ofSession(session, isTaken ? 'hand-back' : 'take-over')))) return;
    setIsFull(!isTaken);
    setWantsScreen(true);
  };
  let note = live?.wants_person && `The agent asks for a person: ${live.wants_person}`;
  if (hasControl)
    note = `You have the browser, and the agent waits. What you type is not stored. Esc twice leaves the page.${note ? ` ${note}` : ''}`;
  else if (isTaken) note = 'A person has the browser, and the agent waits.';
  const waitingFor = live?.has_browser ? 'Waiting for the agent…' : 'Starting the browser…';
  const over =
    stored?.state === 'active' ? 'This session’s proxy gives no live view.' : 'This session is not running.';
  return (
    <section
      class={classes('live', isOpen && 'open', fills && 'full', hasControl && 'taken')}
      aria-label="Live view"
      onKeyDown={({ key }) => key === 'Escape' && setIsFull(false)}
    >
      <div class="bar">
        <h2>Live view</h2>
        <p class="url">
          {live ? live.url : stored && `${over} ${stored.url ? `It was last at ${stored.url}` : ''}`}
        </p>
        {live && mayControl && (
          <button
            ref={mainButton}
            class={classes((isTaken || live.wants_person) && 'primary')}
            disabled={isStale}
            aria-disabled={isBusy}
            onClick={toggleControl}
          >
            {isTaken ? 'Hand back' : isBusy ? waitingFor : 'Take over'}
          </button>
        )}
        {isOpen && (
          <button aria-pressed={fills} onClick={() => setIsFull(!fills)}>
            Fill window
          </button>
        )}
        {live && !fills && !hasControl && (
          <button aria-expanded={wantsScreen} onClick={() => setWantsScreen(!wantsScreen)}>
            {wantsScreen ? 'Hide' : 'Show'}
          </button>
        )}
      </div>
      <div role="status">{note && <p class="note">{note}</p>}</div>
      {problem && (
        <p class="note failed" role="alert">
          {problem}
        </p>
      )}
      <div class="screen" hidden={!isOpen}>
        <canvas ref={canvas} role="img" aria-label="What the browser shows now" hidden={!hasPicture} />
        {hasPicture ? (
          <svg viewBox={viewport} aria-hidden="true">
            <rect class="edge" width="100%" height="100%" />
            {/* The inner svg cuts off what is outside the page, and the key starts the fading anew. */}
            <svg>{mark && <rect key={mark.at} class="mark" rx={3} {...mark.box} />}</svg>
          </svg>
        ) : (
          <p class="nothing">
            {absence ||
              (live?.has_browser
                ? 'Waiting for this session’s picture…'
                : 'No browser is running. The agent’s next call starts one.')}
          </p>
        )}
        {hasControl && hasPicture && (
          <Controls
            {...{ session, viewport }}
            hasDialog={Boolean(live?.dialog)}
            onLeave={() => mainButton.current?.focus()}
          />
        )}
        {live?.dialog && (
          <PageDialog key={live.dialog.message} session={session} dialog={live.dialog} mayAnswer={hasControl} />
        )}
        {isStale && hasPicture && <p class="veil">This picture is no longer live.</p>}
      </div>
    </section>
  );
}
