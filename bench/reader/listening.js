// Which elements listen for the pointer, by the browser's own list, and which of them refs name.

/** @typedef {{element: string, types: string[]}} Listening */

/**
 * Lists the visible elements with such a listener of their own, and leaves them in the page's
 * `listening`, in the same order. It runs in the server.
 * @param {any} page
 * @returns {Promise<Listening[]>}
 */
export async function listListening(page) {
  /** @this {any} */
  function keepIfVisible() {
    if (this.nodeType !== 1 || ['html', 'body'].includes(this.localName)) return;
    const { width, height } = this.getBoundingClientRect();
    // The box of a level or upright SVG line leaves out its stroke.
    const hasArea = this.ownerSVGElement ? width + height > 0 : width * height > 0;
    if (!hasArea || !this.checkVisibility({ visibilityProperty: true, opacityProperty: true })) return;
    this.ownerDocument.defaultView.listening.push(this);
    const classes = [...this.classList].map((name) => `.${name}`).join('');
    const words = this.textContent.trim().replace(/\s+/g, ' ').slice(0, 30);
    return `${this.localName}${this.id && `#${this.id}`}${classes}${words && ` "${words}"`}`;
  }

  const cdp = await page.context().newCDPSession(page);
  const { result } = await cdp.send('Runtime.evaluate', { expression: 'listening = [], document' });
  // Without `pierce` the list is of the page's own world, so a tool's listeners are not in it.
  const { listeners } = await cdp.send('DOMDebugger.getEventListeners', {
    objectId: result.objectId,
    depth: -1,
  });
  /** @type {Map<number, Set<string>>} */
  const typesByNode = new Map();
  for (const { type, backendNodeId } of listeners) {
    if (!/click$|^(contextmenu$|mouse(?!wheel)|pointer|touch)/.test(type)) continue;
    typesByNode.set(backendNodeId, (typesByNode.get(backendNodeId) ?? new Set()).add(type));
  }
  const found = [];
  for (const [backendNodeId, types] of typesByNode) {
    const { object } = await cdp.send('DOM.resolveNode', { backendNodeId });
    const kept = await cdp.send('Runtime.callFunctionOn', {
      objectId: object.objectId,
      functionDeclaration: String(keepIfVisible),
    });
    if (kept.exceptionDetails) throw new Error(kept.result.description);
    if (kept.result.value) found.push({ element: kept.result.value, types: [...types] });
  }
  await cdp.detach();
  return found;
}

/**
 * Where in that list the element is that a ref leads a tool to. A ref that is refused names nothing.
 * @param {import('../lib/mcp.js').McpClient} client
 * @param {string} target
 * @returns {Promise<number | 'unlisted' | 'refused'>}
 */
export async function placeOf(client, target) {
  const probe = "(element) => 'place=' + listening.indexOf(element)";
  const reply = await client.call('browser_evaluate', { target, function: probe });
  if (reply.isError) return 'refused';
  const place = /place=(-?\d+)/.exec(reply.text)?.[1];
  if (place === undefined) throw new Error(`no result for ${target}:\n${reply.text}`);
  return place === '-1' ? 'unlisted' : Number(place);
}
