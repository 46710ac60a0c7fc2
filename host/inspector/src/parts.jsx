// Small pieces that several parts of the page use.

import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';

import { classes, count, number } from './format.js';
import { useNow } from './hooks.js';

/** @import { ComponentChildren } from 'preact' */

/** More is laid out only when it is asked for, so that stepping through calls stays quick. */
const CHARACTERS_IN_PLACE = 20_000;

/** @param {{problems: string[]}} props */
export function Problems({ problems }) {
  return (
    <div class="problems" role="alert" tabindex={problems.length ? 0 : undefined}>
      {problems.map((problem) => (
        <p key={problem}>{problem}</p>
      ))}
    </div>
  );
}

/** @param {{since: number}} props */
export const Elapsed = ({ since }) => <>{(Math.max(0, useNow(100) - since) / 1000).toFixed(1)} s</>;

/** @param {{tabs: Record<string, ComponentChildren>, current: string, onPick: (name: string) => void}} props */
export function Tabs({ tabs, current, onPick }) {
  const names = Object.keys(tabs);
  /** @param {KeyboardEvent} event */
  const onKeyDown = ({ key }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!step) return;
    const next = names[(names.indexOf(current) + step + names.length) % names.length];
    onPick(next);
    document.getElementById(`tab-${next}`)?.focus();
  };
  return (
    <div role="tablist" onKeyDown={onKeyDown}>
      {names.map((name) => (
        <button
          key={name}
          id={`tab-${name}`}
          role="tab"
          aria-controls="panel"
          aria-selected={name === current}
          tabindex={name === current ? 0 : -1}
          onClick={() => onPick(name)}
        >
          {tabs[name]}
        </button>
      ))}
    </div>
  );
}

/** @param {{title: string, isLarge?: boolean, onClose: () => void, children: ComponentChildren}} props */
export function Modal({ title, isLarge, onClose, children }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class={classes(isLarge && 'large')} aria-label={title} onClose={onClose}>
      <div class="bar">
        <h2>{title}</h2>
        <button onClick={() => dialog.current?.close()}>Close</button>
      </div>
      {children}
    </dialog>
  );
}

/** @param {{text: string, what: string}} props */
function Copy({ text, what }) {
  const [outcome, setOutcome] = useState('');
  useEffect(() => setOutcome(''), [text]);
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => setOutcome('Copied'),
      () => setOutcome('Not copied'),
    );
  return (
    navigator.clipboard && (
      <button class="plain" aria-label={`${outcome || 'Copy'}: ${what}`} onClick={copy}>
        {outcome || 'Copy'}
      </button>
    )
  );
}

/**
 * A text of any length in a box of limited height.
 * @param {{title: string, note?: string, text: string, kind?: string}} props
 */
export function TextBox({ title, note, text, kind }) {
  const [isLarge, setIsLarge] = useState(false);
  const more = text.length - CHARACTERS_IN_PLACE;
  return (
    <section class={classes('box', kind)} aria-label={title}>
      <div class="bar">
        <h3>
          {title} {note && <span class="quiet">{note}</span>}
        </h3>
        <Copy text={text} what={title} />
        <button class="plain" aria-label={`Enlarge: ${title}`} onClick={() => setIsLarge(true)}>
          Enlarge
        </button>
      </div>
      <pre tabindex={0}>
        {text.slice(0, CHARACTERS_IN_PLACE) || <span class="quiet">No text.</span>}
        {more > 0 && <span class="quiet">{`\n… Enlarge to see ${count(more, 'more character')}.`}</span>}
      </pre>
      {isLarge && (
        <Modal title={title} isLarge onClose={() => setIsLarge(false)}>
          <pre tabindex={0}>{text}</pre>
        </Modal>
      )}
    </section>
  );
}

/**
 * An image at a width that can be read, however tall it is.
 * @param {{image: {data: string, mimeType: string}}} props
 */
export function Picture({ image: { data, mimeType } }) {
  const [isLarge, setIsLarge] = useState(false);
  const [size, setSize] = useState('');
  const picture = (
    <div class="picture" tabindex={0}>
      <img
        src={`data:${mimeType};base64,${data}`}
        alt="The image that this call returned"
        onLoad={({ currentTarget: it }) => setSize(`${number(it.naturalWidth)} × ${number(it.naturalHeight)}`)}
      />
    </div>
  );
  return (
    <section class="box" aria-label="Image">
      <div class="bar">
        <h3>
          Image, as stored <span class="quiet">{size}</span>
        </h3>
        <button class="plain" aria-label="Enlarge: Image" onClick={() => setIsLarge(true)}>
          Enlarge
        </button>
      </div>
      {picture}
      {isLarge && (
        <Modal title={`Image, ${size}`} isLarge onClose={() => setIsLarge(false)}>
          {picture}
        </Modal>
      )}
    </section>
  );
}
