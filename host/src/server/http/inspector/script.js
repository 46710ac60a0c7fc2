// The inspector. All that comes from a page or a plugin is set as text, never as markup.

/**
 * @typedef {{session_id: string, state: string, url: string | null, snapshot_age_seconds: number | null, has_browser: boolean}} Session
 * @typedef {{id: string, description: string, built_in: boolean}} Interceptor
 * @typedef {{sessions: Session[], origin: string | null, plugins: Interceptor[], problems: string[]}} Overview
 * @typedef {{id: string, tool: string, arguments: string | null, is_error: boolean, at: number, micros: number}} CallSummary
 * @typedef {{calls: number, raw_bytes: number, delivered_bytes: number}} ToolTotals
 * @typedef {{plugin: string | null, tool: string, micros: number, calls?: number, changed_call?: boolean, changed_reply?: boolean, bytes: number}} Step
 * @typedef {{tool: string, is_error: boolean, raw_bytes: number, delivered_bytes: number, steps: Step[], ref_id?: string,
 *   arguments?: string, raw?: string, delivered?: string, images?: {data: string, mimeType: string}[]}} Call
 * @typedef {{level: string, text: string, location: string}} ConsoleEntry
 */

const REFRESH_MS = 1000;
const BYTES_PER_TOKEN = 4;

const link = new URLSearchParams(location.search);
/** What the user picked. Until they pick a call, the newest is shown. */
const picked = { session: link.get('session') ?? '', call: '' };
/** What each region was last drawn from, so that an unchanged one keeps its scroll and focus. */
const drawn = new Map();

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} id */
const region = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {string} id
 * @param {unknown} source
 * @param {() => (Node | string)[]} children
 */
function draw(id, source, children) {
  const key = JSON.stringify(source);
  if (drawn.get(id) !== key) region(id).replaceChildren(...children());
  drawn.set(id, key);
}

/** @param {string} path */
async function get(path) {
  const response = await fetch(`inspector/${path}`, { headers: { Authorization: `Bearer ${link.get('key')}` } });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

/** @param {number} bytes */
const tokens = (bytes) => Math.round(bytes / BYTES_PER_TOKEN).toLocaleString('en');

/** @param {number} micros */
const duration = (micros) => (micros < 1000 ? `${micros} µs` : `${(micros / 1000).toFixed(micros < 10_000 ? 1 : 0)} ms`);

/**
 * @param {boolean} isCurrent
 * @param {Partial<typeof picked>} choice
 * @param {Node[]} cells
 */
function option(isCurrent, choice, cells) {
  const button = element('button', '', ...cells);
  button.setAttribute('aria-current', String(isCurrent));
  button.addEventListener('click', () => {
    Object.assign(picked, choice);
    void refresh();
  });
  return element('li', '', button);
}

/**
 * @param {Overview} overview
 * @param {Session | undefined} current
 */
function drawOverview({ sessions, origin, plugins }, current) {
  draw('origin', origin, () => [origin ? `from ${origin}` : '']);
  draw('chain', plugins, () =>
    plugins.map(({ id, description, built_in }) => Object.assign(element('li', built_in ? '' : 'own', id), { title: description })),
  );
  const rows = sessions.map(({ session_id: id, state, url }) => ({ id, state, url, isCurrent: id === current?.session_id }));
  draw('sessions', rows, () => {
    if (!rows.length) return [element('li', 'quiet', 'None yet. A client’s first call makes one.')];
    return rows.map(({ id, state, url, isCurrent }) =>
      option(isCurrent, { session: id, call: '' }, [
        element('strong', '', id.slice(0, 8)),
        element('span', state, state),
        element('span', 'quiet', url?.replace(/^https?:\/\//, '') ?? 'no page'),
      ]),
    );
  });
}

/**
 * @param {CallSummary[]} calls
 * @param {ToolTotals[]} tools
 * @param {string | undefined} currentId
 */
function drawSession(calls, tools, currentId) {
  /** @param {keyof ToolTotals} field */
  const sum = (field) => tools.reduce((total, tool) => total + tool[field], 0);
  draw('totals', tools, () =>
    [
      ['Calls', sum('calls').toLocaleString('en'), ''],
      ['Tokens read, about', tokens(sum('delivered_bytes')), ''],
      ['Tokens saved, about', tokens(sum('raw_bytes') - sum('delivered_bytes')), 'saved'],
    ].map(([name, value, className]) => element('div', '', element('dt', '', name), element('dd', className, value))),
  );
  draw('calls', [calls, currentId], () =>
    calls.map((call) =>
      option(call.id === currentId, { call: call.id }, [
        element('strong', call.is_error ? 'error' : '', call.is_error ? `${call.tool} (failed)` : call.tool),
        element('span', 'number', duration(call.micros)),
        element('span', 'quiet', call.arguments ?? ''),
        element('span', 'quiet number', new Date(call.at).toLocaleTimeString()),
      ]),
    ),
  );
}

/** @param {Step} step */
function whatItDid({ plugin, tool, calls, changed_call, changed_reply }) {
  if (!plugin) return `ran ${tool}`;
  if (calls === 0) return 'answered by itself';
  const did = [calls && `made ${calls} calls`, !calls && changed_call && 'changed the call', changed_reply && 'changed the reply'];
  return did.filter(Boolean).join(', ');
}

/** @param {Step[]} steps */
function stepTable(steps) {
  const longest = Math.max(1, ...steps.map((step) => step.micros));
  const headings = ['Plugin', 'What it did', 'Text out', 'Own time', ''];
  const head = element('tr', '', ...headings.map((name, column) => element('th', column > 1 ? 'number' : '', name)));
  const rows = steps.map((step) => {
    const [bar, did] = [element('div', 'bar'), whatItDid(step)];
    bar.style.width = `${(100 * step.micros) / longest}%`;
    return element(
      'tr',
      did ? '' : 'quiet',
      element('td', '', step.plugin ?? 'upstream'),
      element('td', '', did || 'passed it on'),
      element('td', 'number', `${step.bytes.toLocaleString('en')} B`),
      element('td', 'number', duration(step.micros)),
      element('td', '', bar),
    );
  });
  return element('table', '', head, ...rows);
}

/** @param {Call} call */
function callDetails(call) {
  /** @type {(title: string, bytes: number, text: string | undefined) => Node} */
  const reply = (title, bytes, text) =>
    element('div', '', element('h2', '', `${title} · about ${tokens(bytes)} tokens`), element('pre', '', text ?? 'Not stored.'));
  const images = (call.images ?? []).map(({ data, mimeType }) =>
    Object.assign(element('img', ''), { src: `data:${mimeType};base64,${data}`, alt: 'The screenshot that this call took' }),
  );
  return [
    element('h3', call.is_error ? 'error' : '', `${call.tool} `, element('span', 'quiet', call.ref_id ?? '')),
    element('code', '', call.arguments ?? ''),
    element('div', 'replies', reply('Raw', call.raw_bytes, call.raw), reply('Delivered', call.delivered_bytes, call.delivered)),
    ...(images.length ? [element('h2', '', 'Screenshot'), ...images] : []),
    element('h2', '', 'Through the chain'),
    stepTable(call.steps),
  ];
}

/** @param {{entries: ConsoleEntry[], count: number}} log */
function consoleLines({ entries, count }) {
  const earlier = count > entries.length ? `${count - entries.length} earlier entries are not shown.` : '';
  const lines = entries.map(({ level, text, location }) => element('li', level, `[${level}] ${text} `, element('span', 'quiet', location)));
  return [...(earlier || !count ? [element('li', 'quiet', earlier || 'Nothing was logged.')] : []), ...lines];
}

/** @param {Session | undefined} session */
async function drawScreen(session) {
  const screen = /** @type {HTMLImageElement} */ (region('screen'));
  const shot = session?.has_browser ? await get(`sessions/${session.session_id}/screen`).catch(() => undefined) : undefined;
  if (shot) {
    const previous = screen.src;
    screen.src = URL.createObjectURL(await shot.blob());
    URL.revokeObjectURL(previous);
  }
  [screen.hidden, region('no-screen').hidden] = [!shot, Boolean(shot)];
  region('no-screen').textContent = session?.has_browser ? 'A dialog is open, or the page is busy.' : 'No browser is running here.';
}

/** @param {Session} session */
async function drawCalls({ session_id: id }) {
  /** @type {{calls: CallSummary[], tools: ToolTotals[]}} */
  const { calls, tools } = await (await get(`sessions/${id}`)).json();
  const currentId = picked.call || calls[0]?.id;
  drawSession(calls, tools, currentId);
  // A stored call never changes, and the console is read when a call ends.
  if (drawn.get('call') !== JSON.stringify(currentId ?? id)) {
    const call = currentId && (await (await get(`calls/${currentId}`)).json());
    draw('call', currentId ?? id, () => (call ? callDetails(call) : [element('h3', 'quiet', 'No calls yet')]));
  }
  if (drawn.get('console') !== JSON.stringify([id, calls[0]?.id])) {
    const log = await (await get(`sessions/${id}/console`)).json();
    draw('console', [id, calls[0]?.id], () => consoleLines(log));
  }
}

async function update() {
  /** @type {string[]} */
  let problems;
  try {
    /** @type {Overview} */
    const overview = await (await get('overview')).json();
    const session = overview.sessions.find(({ session_id }) => session_id.startsWith(picked.session));
    picked.session = session?.session_id ?? picked.session;
    drawOverview(overview, session);
    await Promise.all([session && drawCalls(session), drawScreen(session)]);
    problems = overview.problems;
  } catch (error) {
    problems = [`pwproxy is not answering: ${error instanceof Error ? error.message : error}`];
  }
  draw('problems', problems, () => problems.map((problem) => element('p', '', problem)));
}

/** Updates run one after another, so that an old answer is never drawn over a newer one. */
let updating = Promise.resolve();
const refresh = () => (updating = updating.then(update));

async function keepRefreshing() {
  if (!document.hidden) await refresh();
  setTimeout(keepRefreshing, REFRESH_MS);
}

void keepRefreshing();
