import type { TestStatus } from '../../model/tests.js';

export interface LibtestCase {
  /** As printed: `module::name`, or `src/lib.rs - item (line 3)`. */
  title: string;
  status: TestStatus;
  message?: string;
}

/** `flaw` says why the cases cannot be taken for all that ran. */
export interface LibtestOutput {
  cases: LibtestCase[];
  flaw?: string;
}

const START = /^running (\d+) tests?$/m;
const SUMMARY = /^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured.*$/gm;
const CASE_LINE = /test (\S.*?)(?: - (?:should panic|compile fail|compile))? \.\.\. (ignored\b)?/g;
const RUST_TITLE = /^([\p{L}\p{N}_:#]+|\S.* - .*\(line \d+\))$/u;

/**
 * Reads what one Rust test program printed; stable Rust has no other format. Child processes write into the same
 * stream, so the cases are always held against the program's own totals.
 */
export function readLibtest(text: string): LibtestOutput {
  const cases: LibtestCase[] = [];
  let rest = text;
  for (let start = START.exec(rest); start !== null; start = START.exec(rest)) {
    const announced = Number(start[1]);
    const body = rest.slice(start.index);
    const summary = [...body.matchAll(SUMMARY)].find(
      (found) => found.slice(1).reduce((sum, count) => sum + Number(count), 0) === announced,
    );
    if (summary === undefined) return { cases, flaw: 'ended before its tests had finished' };
    const block = readBlock(body.slice(0, summary.index), announced);
    const agrees = (['passed', 'failed', 'skipped'] as const).every(
      (status, index) => block.filter((found) => found.status === status).length === Number(summary[index + 1]),
    );
    if (!agrees) return { cases, flaw: 'printed results that do not add up to its totals' };
    for (const found of block) cases.push(found);
    rest = body.slice(summary.index + summary[0].length);
  }
  return { cases };
}

/** The word after a case's dots may come lines later, so failures are taken from the list at the end. */
function readBlock(block: string, announced: number): LibtestCase[] {
  const [progress = '', ...details] = block.split(/^(?:failures|successes):$/m);
  const listed = /^failures:\n((?: {4}.*\n)+)\s*$(?![\s\S])/m.exec(block)?.[1] ?? '';
  const failed = new Set(listed.split('\n').map((line) => line.trim()));
  const parts = details
    .slice(0, -1)
    .join('')
    .split(/^---- (.+) stdout ----$/m);
  const lines = [...progress.matchAll(CASE_LINE)];
  // Tools such as trybuild print lines of the same shape for their own files.
  const own = lines.length === announced ? lines : lines.filter(([, title = '']) => RUST_TITLE.test(title));
  return own.map(([, title = '', ignored]) => {
    if (!failed.has(title)) return { title, status: ignored ? 'skipped' : 'passed' };
    return { title, status: 'failed', message: parts.includes(title) ? parts[parts.indexOf(title) + 1]?.trim() : '' };
  });
}
