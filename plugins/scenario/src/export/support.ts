// An exported test ends with those of these functions that it uses. Each starts with `/**`.
import { expect, type Dialog, type Frame, type Locator, type Page } from "@playwright/test";

/** A value from the environment. */
export function fromEnvironment(variable: string, fallback?: string): string {
  const value = process.env[variable] ?? fallback;
  if (value === undefined) throw new Error(`Set the environment variable ${variable}.`);
  return value;
}

/** Ten hexadecimal digits that are new at each run. */
export function uniqueValue(): string {
  return Math.floor(Math.random() * 16 ** 10).toString(16).padStart(10, "0");
}

/** The text in small letters without accents, with a hyphen between its words. */
export function slug(text: string): string {
  const plain = text.normalize("NFKD").replace(/[\u0300-\u036f'’]/g, "").normalize("NFC").toLowerCase();
  return (plain.match(/[\p{Alphabetic}\p{N}_]+/gu) ?? []).join("-");
}

/** A path under the base URL, whose own path is kept. */
export function under(base: string, url: string): string {
  return /^\/(?!\/)/.test(url) ? base.replace(/\/+$/, "") + url : url;
}

/** Waits until exactly one element fits, in whichever frame. It never picks one of several. */
export async function one(page: Page, ways: (frame: Frame) => Locator | Locator[], ...near: string[]) {
  let found: Locator[] = [];
  const count = async () => (found = await all(page, ways, ...near)).length;
  const message = "exactly one element must fit (none does if pwproxy only guessed its name: use a selector)";
  await expect.poll(count, { message }).toBe(1);
  return found[0];
}

/** The elements that fit, by the first of the ways that finds any, in a card with these texts. */
export async function all(page: Page, ways: (frame: Frame) => Locator | Locator[], ...near: string[]) {
  for (const way of [ways(page.mainFrame())].flat().keys()) {
    const found: Locator[] = [];
    for (const frame of page.frames()) {
      const locator = [ways(frame)].flat()[way];
      const fits = await (near.length > 0
        ? locator.evaluateAll(areNear, near)
        : locator.count().then((count) => Array<boolean>(count).fill(true))
      ).catch((error) => (frame === page.mainFrame() && !/context/.test(error.message) ? Promise.reject(error) : []));
      for (const [index, fit] of fits.entries()) {
        if (fit) found.push(fits.length === 1 ? locator : locator.nth(index));
      }
    }
    if (found.length > 0) return found;
  }
  return [];
}

/** For each element, whether every text is in its own card or is a title above it. Runs in the page. */
export function areNear(peers: Element[], texts: string[]): boolean[] {
  const controls = "button, input, select, textarea, [role=button]";
  const rows = "tr, li, article, [role=row], [role=listitem], [role=article], [role=treeitem]";
  const headings = "h1, h2, h3, h4, h5, h6, legend, caption, [role=heading]";
  const trim = (text: string | null) => (text ?? "").replace(/\s+/g, " ").trim();
  const says = (node: Node, text: string): boolean =>
    trim(node.textContent) === text ||
    (node instanceof Element && ["aria-label", "alt"].some((it) => trim(node.getAttribute(it)) === text)) ||
    [...node.childNodes].some((child) => says(child, text));
  const speaks = (node: Node): boolean =>
    node instanceof Text
      ? trim(node.data) !== ""
      : node instanceof Element && !node.matches(controls) && [...node.childNodes].some(speaks);
  const hasPeer = (node: Node) => peers.some((peer) => node.contains(peer));

  const isAlike = (left: Node, right: Element) =>
    left !== right && left instanceof Element && left.tagName === right.tagName && left.className === right.className;

  const card = (element: Element): Node[] => {
    for (let block = element; block.parentElement; block = block.parentElement) {
      const siblings = [...block.parentElement.childNodes];
      const hasRivals = siblings.some((it) => it !== block && hasPeer(it));
      const isLast = hasRivals || block.parentElement.matches("body, main");
      const isRepeated = block.matches(rows) || (!element.closest(rows) && siblings.some((it) => isAlike(it, block)));
      if (block !== element && speaks(block) && (isLast || isRepeated || peers.length === 1)) return [block];
      if (isLast) {
        // A flat list: an entry's text is on the side where the list does not end with an element.
        const places = siblings.flatMap((it, index) => (hasPeer(it) ? [index] : []));
        const own = places.indexOf(siblings.indexOf(block));
        const before = siblings.slice((places[own - 1] ?? -1) + 1, places[own]).filter(speaks);
        const after = siblings.slice(places[own] + 1, places[own + 1]).filter(speaks);
        if (!hasRivals) return [...before.slice(-1), ...after.slice(0, 1)];
        if (!siblings.slice(places[places.length - 1] + 1).some(speaks)) return before;
        return siblings.slice(0, places[0]).some(speaks) ? [...before, ...after] : after;
      }
    }
    return [];
  };
  const isTitle = (element: Element | null, text: string): boolean => {
    if (!element) return false;
    const isCaption = (it: Element) =>
      !it.previousElementSibling && !isAlike(it, element) && element.childElementCount > 0 && !it.querySelector(controls);
    let above = element.previousElementSibling;
    while (above && !above.matches(headings) && !isCaption(above)) above = above.previousElementSibling;
    return (above !== null && says(above, text)) || isTitle(element.parentElement, text);
  };
  return peers.map((peer) => texts.every((text) => card(peer).some((it) => says(it, text)) || isTitle(peer, text)));
}

/** The innermost elements of a role that have this name, or this as one whole text. */
export function holding(frame: Frame, role: string, text: string): Locator {
  const roles = role === "row" || role === "item" ? ["row", "listitem", "article", "treeitem"] : [role];
  const ofRoles = roles.map((it) => frame.getByRole(it as Parameters<Frame["getByRole"]>[0]));
  const ofRole = ofRoles.reduce((any, it) => any.or(it));
  const exact = { exact: true };
  const line = frame.locator(`:text-is(${JSON.stringify(text)})`).or(frame.getByText(text, exact));
  const said = line.or(frame.getByLabel(text, exact)).or(frame.getByAltText(text, exact));
  const holders = ofRole.filter({ has: said }).or(ofRole.and(said));
  return holders.filter({ hasNot: holders });
}

/** A label, whatever its case, with or without a colon or the star of a required field. */
export function label(text: string): RegExp {
  const letters = text.replace(/^[\s:*]+|[\s:*]+$/g, "").replace(/[^\p{L}\p{N} ]/gu, escapeCodeUnits);
  return new RegExp(`^[\\s:*]*${letters}[\\s:*]*$`, "i");
}

/** The text for a regular expression, with no character left that has a meaning there. */
export function escapeCodeUnits(text: string): string {
  return text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** The ways to find what a bare label means: a control first, and only then a text. */
export function labelled(scope: Frame | Locator, text: string): Locator[] {
  const roles = ["button", "link", "tab", "menuitem", "option", "textbox", "searchbox", "combobox"] as const;
  const controls = (name: string | RegExp) =>
    roles.reduce(
      (found, role) => found.or(scope.getByRole(role, { name, exact: true })),
      scope.getByLabel(name, { exact: true }),
    );
  const ways = [controls(text), controls(label(text)), scope.getByText(text, { exact: true })];
  return ways.map((way) => way.filter({ visible: true }));
}

/** The text, whatever its case and spaces. */
export function looselySpelt(text: string): RegExp {
  return new RegExp([...text.replace(/\s/g, "")].map(escapeCodeUnits).join("\\s*"), "i");
}

/** The text with single spaces between its words. */
export function tidy(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** Whether any frame shows the text. What a field holds does not count. */
export async function shows(page: Page, text: string): Promise<boolean> {
  const spaced = looselySpelt(text);
  const inFrame = async (frame: Frame) => {
    const named = frame.getByLabel(spaced).or(frame.getByAltText(spaced)).or(frame.getByRole("button", { name: spaced }));
    const holders = frame.getByText(spaced).or(named).filter({ visible: true });
    return (await holders.count().catch(() => 0)) > 0;
  };
  return (await Promise.all(page.frames().map(inFrame))).includes(true);
}

/** What a field holds: its text, the chosen options, or whether it is checked. */
export async function valueOf(field: Locator): Promise<string> {
  const value = await field.evaluate((it) => {
    if (it instanceof HTMLSelectElement) return [...it.selectedOptions].map((option) => option.label).join(", ");
    if (it instanceof HTMLInputElement && ["checkbox", "radio"].includes(it.type)) return String(it.checked);
    const stated = ["aria-checked", "aria-valuetext", "aria-valuenow"].map((name) => it.getAttribute(name));
    return stated.find((text) => text !== null) ?? ("value" in it ? String(it.value) : (it.textContent ?? ""));
  });
  return tidy(value);
}

/** Sets a field of a form in the way that suits it. */
export async function setField(field: Locator, value: string): Promise<void> {
  const is = (selector: string) => field.evaluate((it, wanted) => (it.closest("label")?.control ?? it).matches(wanted), selector);
  if (await is("input[type=checkbox], input[type=radio], [role=checkbox], [role=radio], [role=switch]")) {
    await field.setChecked(/^(true|on|yes|checked|1)$/i.test(value.trim()));
  } else if (await is("select, [role=listbox], [role=combobox]:not(input, textarea, :read-write)")) {
    await choose(field, [value]);
  } else {
    await enter(field, value);
  }
}

/** Sets a field's text, or a slider's value. An ARIA slider is moved with the arrow keys. */
export async function enter(field: Locator, value: string): Promise<void> {
  if (!(await field.evaluate((it) => it.matches("[role=slider]:not(input)")))) return field.fill(value);
  const gap = async () => Number(value) - Number((await field.getAttribute("aria-valuenow")) ?? NaN);
  for (const [more, less] of [["ArrowUp", "ArrowDown"], ["ArrowRight", "ArrowLeft"]]) {
    for (let before = Infinity, left = await gap(); Math.abs(left) > 1e-10 && Math.abs(left) < before; left = await gap()) {
      before = Math.abs(left);
      await field.press(left > 0 ? more : less);
      // A page may show the new value only in its next frame.
      await field.evaluate(() => new Promise(requestAnimationFrame));
    }
  }
  await expect.poll(gap, { message: "the arrow keys must bring the slider to its value" }).toBeCloseTo(0, 9);
}

/** Selects options of a `<select>`. An ARIA combobox or listbox is opened, and each option is clicked. */
export async function choose(field: Locator, values: string[]): Promise<void> {
  // Opening a list may rename its control, or hide it from a locator.
  const control = await field.evaluateHandle((it) => it.closest("label")?.control ?? it);
  if (await control.evaluate((it) => it.matches("select"))) return void (await field.selectOption(values));
  if (await control.evaluate((it) => it.matches("input[list]"))) return field.fill(values[0]);
  const typable = "input:not([readonly], [type=hidden], [aria-hidden=true])";
  const input = (await control.evaluate((it, wanted) => it.matches(wanted), typable)) ? control : await control.$(typable);
  const shown = (await control.ownerFrame())!.locator("[role=option], [role^=menuitem], [role=treeitem]").filter({ visible: true });
  for (const value of values) {
    const earlier = await shown.elementHandles();
    const offered = async () => control.evaluateHandle(optionsOf, [await shown.elementHandles(), earlier]);
    const found = async () => (await (await offered()).evaluateHandle(optionNamed, value)).asElement();
    if (await (await offered()).evaluate((options) => options.length === 0)) await control.click();
    // The list gets a moment to open, before the value is typed in to find the option.
    if (input && !(await found())) await field.page().waitForTimeout(150);
    if (input && !(await found())) await input.fill(value);
    await expect(async () => {
      const option = await found();
      if (!option) throw new Error(`The list offers no single option ${JSON.stringify(value)}.`);
      const chosen = "[aria-multiselectable=true] :is([aria-selected=true], [aria-checked=true])";
      if (!(await option.evaluate((it, wanted) => it.matches(wanted), chosen))) await option.click({ timeout: 2000 });
    }).toPass({ timeout: 10_000 });
  }
}

/** A control's options: those in it or in what it names, or else those that opening it brought. Runs in the page. */
export function optionsOf(control: Element, [shown, earlier]: Node[][]): Element[] {
  const ids = [control, ...control.children].flatMap((it) =>
    ["aria-controls", "aria-owns"].flatMap((name) => it.getAttribute(name)?.split(/\s+/) ?? []),
  );
  const lists = [control, ...ids.map((id) => (control.getRootNode() as Document).getElementById(id))];
  const own = shown.filter((option) => lists.some((list) => list?.contains(option)));
  return (own.length > 0 ? own : shown.filter((option) => !earlier.includes(option))) as Element[];
}

/** The option that reads so: exactly, or else the only one in any case or in its first line. Runs in the page. */
export function optionNamed(options: Element[], wanted: string): Element | null {
  const trim = (text?: string | null) => text?.replace(/\s+/g, " ").trim();
  const namesOf = (it: Element) => {
    const text = (it as HTMLElement).innerText;
    return [it.getAttribute("aria-label") ?? text, it.getAttribute("data-value"), text.trim().split("\n")[0], it.firstElementChild?.textContent].map(trim);
  };
  const loose = options.filter((it) => namesOf(it).some((name) => name?.toLowerCase() === trim(wanted)?.toLowerCase()));
  return options.find((it) => namesOf(it).slice(0, 2).includes(wanted)) ?? (loose.length === 1 ? loose[0] : null);
}

/** Tests a URL by a pattern with `*`. Origin, query and fragment count only if the pattern has them. */
export function urlLike(base: string, pattern: string): (url: URL) => boolean {
  const decode = (text: string) => text.replace(/(%[0-9a-f]{2})+/gi, (run) => Buffer.from(run.replace(/%/g, ""), "hex").toString());
  const fits = (wanted: string, seen: string) =>
    new RegExp(`^${decode(wanted).split("*").map(escapeCodeUnits).join("[^]*")}$`).test(decode(seen));
  const [, origin = "", path, query = "", fragment = ""] = /^([a-z]+:(?:\/\/[^/?#]*)?)?([^?#]*)(\?[^#]*)?(#.*)?$/is.exec(pattern) ?? [];
  const spaced = (text: string) => text.replace(/\+|%2b/gi, " ");
  const wanted = origin + (path || "/") + spaced(query) + fragment;
  const prefix = base.replace(/^\w+:\/\/[^/]*|\/+$/g, "");
  return (url) => {
    const seen = (origin && url.protocol + (url.host && `//${url.host}`)) + url.pathname + (query && spaced(url.search)) + (fragment && url.hash);
    return fits(wanted, seen) || fits(prefix + wanted, seen);
  };
}

/** The HTTP status of the page's document. */
export function statusOf(page: Page): Promise<number> {
  return page.evaluate(() => (performance.getEntriesByType("navigation")[0] as PerformanceNavigationTiming).responseStatus);
}

/** Answers the next dialogs: `false` dismisses one, `true` accepts it, and a text is typed first. */
export function answerDialogs(page: Page, answers: (boolean | string)[]): () => number {
  const answer = async (dialog: Dialog) => {
    const given = answers.shift();
    if (answers.length === 0) page.off("dialog", answer);
    await (given === false ? dialog.dismiss() : dialog.accept(typeof given === "string" ? given : undefined));
  };
  page.on("dialog", answer);
  return () => answers.length;
}

/** A tab by its place, once it is open. */
export async function tab(page: Page, index: number): Promise<Page> {
  await expect.poll(() => page.context().pages().length).toBeGreaterThan(index);
  return page.context().pages()[index];
}

/** Closes a tab, and gives the one that is current afterwards. */
export async function closeTab(page: Page, closing: Page): Promise<Page> {
  const index = page.context().pages().indexOf(closing);
  await closing.close();
  const left = page.context().pages();
  return closing === page ? (left[Math.min(index, left.length - 1)] ?? page.context().newPage()) : page;
}

/** Runs a recorded script in the page, on an element if there is one. */
export async function runScript(page: Page, source: string, element?: Locator): Promise<void> {
  await (element ?? page.locator(":root")).evaluate(
    async (target, [code, onElement]) => {
      const value = (0, eval)(`(${code}\n)`);
      await (typeof value === "function" ? value(onElement ? target : undefined) : value);
    },
    [source, element !== undefined] as const,
  );
}
