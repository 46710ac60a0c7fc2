// A benchmark's command line, its Markdown tables and its verdict.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';

import { REPOSITORY } from './install.js';

export const DOCS = path.join(REPOSITORY, 'docs');

/**
 * @param {number} value
 * @param {number} [digits] After the decimal point.
 */
export function number(value, digits = 0) {
  const format = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return Number.isFinite(value) ? value.toLocaleString('en-US', format) : 'not measured';
}

export class Report {
  /** @type {string[]} */
  #blocks = [];
  /** @type {string[][]} */
  #targets = [];
  missed = false;

  /**
   * A figure that must not pass a limit.
   * @param {string} what
   * @param {number} value
   * @param {number} limit
   * @param {{unit?: string, digits?: number}} [format]
   */
  atMost(what, value, limit, { unit = '', digits = 0 } = {}) {
    const target = limit === 0 ? '0' : `at most ${limit.toLocaleString('en-US')} ${unit}`;
    const measured = `${number(value, digits)} ${Number.isFinite(value) ? unit : ''}`;
    this.check(what, measured.trim(), target.trim(), value <= limit);
  }

  /**
   * @param {string} what
   * @param {string} measured
   * @param {string} target
   * @param {boolean} met
   */
  check(what, measured, target, met) {
    this.#targets.push([what, measured, target, met ? 'met' : '**missed**']);
    this.missed ||= !met;
  }

  /**
   * Detail, shown after the targets. All columns but the first are aligned right.
   * @param {string[]} header
   * @param {string[][]} rows
   */
  table(header, rows) {
    this.#blocks.push(markdownTable(header, rows));
  }

  /** @param {string} text */
  paragraph(text) {
    this.#blocks.push(text);
  }

  toString() {
    const header = ['Figure', 'Measured', 'Target', 'Result'];
    const targets = this.#targets.length > 0 ? [markdownTable(header, this.#targets)] : [];
    return [...targets, ...this.#blocks, machine()].join('\n\n');
  }
}

/**
 * @typedef {object} Option
 * @property {string} help
 * @property {string} [default] An option with a default takes a value; one without is a switch.
 */

/**
 * @param {string} name An option.
 * @param {string} text
 */
function wholeNumber(name, text) {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new Error(`--${name} takes a whole number above 0, not "${text}"`);
}

/** The options as they were given, checked as they are read. */
export class Options {
  /** @param {Record<string, unknown>} values */
  constructor(values) {
    this.values = values;
  }

  /** @param {string} name */
  isSet(name) {
    return this.values[name] === true;
  }

  /** @param {string} name */
  count(name) {
    return wholeNumber(name, String(this.values[name]));
  }

  /** @param {string} name A comma-separated option. */
  counts(name) {
    return String(this.values[name])
      .split(',')
      .map((text) => wholeNumber(name, text));
  }

  /**
   * The entries of `known` that a comma-separated option names.
   * @template T
   * @param {string} name
   * @param {Record<string, T>} known
   * @returns {[string, T][]}
   */
  pick(name, known) {
    const wanted = String(this.values[name]).split(',');
    const unknown = wanted.find((key) => !Object.hasOwn(known, key));
    if (unknown === undefined) return Object.entries(known).filter(([key]) => wanted.includes(key));
    throw new Error(`--${name} has no "${unknown}". Choose from ${Object.keys(known).join(', ')}.`);
  }
}

/**
 * Runs a benchmark and exits: 0 if every target is met, 1 on a miss, 2 if it could not run.
 * @param {string} name Its file name, and the name of its block in docs/benchmarks.md.
 * @param {Record<string, Option>} options
 * @param {(report: Report, options: Options) => Promise<void>} measure
 */
export async function benchmark(name, options, measure) {
  try {
    // A reader such as `head` may leave early.
    process.stdout.on('error', () => process.exit(2));
    const given = readOptions(name, options);
    const report = new Report();
    await measure(report, given);
    await new Promise((resolve) => process.stdout.write(`${report}\n`, resolve));
    if (given.isSet('write')) writeBlock(name, String(report));
    process.exit(report.missed ? 1 : 0);
  } catch (error) {
    console.error(`error: ${error instanceof Error ? error.message : error}`);
    process.exit(2);
  }
}

/**
 * @param {string} name
 * @param {Record<string, Option>} own
 */
function readOptions(name, own) {
  /** @type {[string, Option][]} */
  const options = Object.entries({
    ...own,
    write: { help: 'put the results into docs/benchmarks.md' },
    help: { help: 'show this' },
  });
  const { values } = parseArgs({
    options: Object.fromEntries(
      options.map(([key, option]) => [
        key,
        option.default ? { type: 'string', default: option.default } : { type: 'boolean' },
      ]),
    ),
  });
  if (values.help) {
    console.log(`Usage: node bench/${name}.js [options]\n`);
    for (const [key, option] of options) {
      const fallback = option.default ? ` (default: ${option.default})` : '';
      console.log(`  --${key.padEnd(12)} ${option.help}${fallback}`);
    }
    process.exit(0);
  }
  const changed = options.find(([key, option]) => option.default && values[key] !== option.default);
  if (values.write && changed) {
    throw new Error(`--write records a standard run, so it cannot go with --${changed[0]}`);
  }
  return new Options(values);
}

/**
 * @param {string} name
 * @param {string} content
 */
function writeBlock(name, content) {
  const file = path.join(DOCS, 'benchmarks.md');
  const page = fs.readFileSync(file, 'utf8');
  const [open, close] = [`<!-- results:${name} -->`, `<!-- /results:${name} -->`];
  const [start, end] = [page.indexOf(open), page.indexOf(close)];
  if (start < 0 || end < start) throw new Error(`${file} lacks the lines ${open} and ${close}`);
  fs.writeFileSync(file, `${page.slice(0, start)}${open}\n\n${content}\n\n${page.slice(end)}`);
}

/**
 * @param {string[]} header
 * @param {string[][]} rows
 */
function markdownTable(header, rows) {
  const alignment = header.map((_, column) => (column === 0 ? '---' : '--:'));
  return [header, alignment, ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function machine() {
  const cores = `${os.availableParallelism()} cores of ${os.cpus()[0]?.model.trim()}`;
  const memory = `${number(os.totalmem() / 2 ** 30)} GiB`;
  return `Measured on ${cores}, ${memory}, ${os.type()} ${os.arch()}, Node ${process.versions.node}.`;
}
