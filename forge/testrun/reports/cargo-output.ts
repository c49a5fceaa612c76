import { realpathSync } from 'node:fs';
import { basename, posix, relative } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import type { SuiteError, TestCase, TestReport } from '../../model/tests.js';
import { readText } from '../disk.js';
import { foldersUpFrom } from '../project.js';
import type { RunPlace } from '../runners/runner.js';
import { declarationFinder } from '../runners/source-lines.js';
import { type LibtestCase, readLibtest } from './libtest.js';

const artifactSchema = z.object({
  executable: z.string().nullable(),
  manifest_path: z.string(),
  target: z.object({ name: z.string(), src_path: z.string() }),
});

/** A crate that Cargo built. Paths are from the repository's root. */
interface Crate {
  name: string;
  program: string;
  entry: string;
  packageDir: string;
}

const CARGO_MESSAGE = /^\{"reason":.*\n?/gm;
const HEADING = /^(?= {5}Running .*\)$| {3}Doc-tests \S+$)/m;
const DOC_TITLE = /^(.+?) - (.*?) ?\(line (\d+)\)$/;

/** Reads all that `cargo test --message-format=json-render-diagnostics` printed. */
export function readCargoOutput(output: string, place: RunPlace): TestReport {
  const text = stripVTControlCharacters(output).replaceAll('\r\n', '\n');
  const crates = (text.match(CARGO_MESSAGE) ?? []).flatMap((line) => readCrate(line, place) ?? []);
  const [build = '', ...programs] = text.replace(CARGO_MESSAGE, '').split(HEADING);
  const report: TestReport = { tests: [], suiteErrors: [] };
  if (/^error(\[\w+\])?: /m.test(build) && programs.length === 0) report.suiteErrors.push(buildError(build, place));

  const lineOf = declarationFinder(place.checkout, /\bfn\s+(?:r#)?([\p{L}\p{N}_]+)/gu);
  for (const section of programs) {
    const heading = section.slice(0, section.indexOf('\n')).trim();
    const crate = crates.find(({ name, program }) =>
      heading.startsWith('Doc-tests') ? heading === `Doc-tests ${name}` : heading.endsWith(`/${program})`),
    );
    const { cases, flaw } = readLibtest(section);
    for (const found of cases) {
      const test = docCase(found, crate, place) ?? unitCase(found, crate, lineOf, place);
      if (!found.message?.includes("Couldn't compile the test.")) report.tests.push(test);
      else report.suiteErrors.push({ file: test.file, message: found.message });
    }
    const failedSilently = /^error: (doc)?test failed/m.test(section) && !cases.some((c) => c.status === 'failed');
    if (flaw === undefined && !failedSilently) continue;
    const message = `The test program ${flaw ?? 'failed outside its tests'}.\n${section.slice(-4000)}`;
    report.suiteErrors.push({ message, ...(crate && { file: crate.entry }) });
  }
  return report;
}

function readCrate(line: string, { checkout }: RunPlace): Crate | undefined {
  try {
    const { executable, manifest_path, target } = artifactSchema.parse(JSON.parse(line));
    const root = realpathSync(checkout);
    const entry = relative(root, target.src_path);
    if (entry.startsWith('..')) return undefined;
    const packageDir = posix.dirname(relative(root, manifest_path));
    return { name: target.name.replaceAll('-', '_'), program: basename(executable ?? ''), entry, packageDir };
  } catch {
    // Cargo's other messages describe no crate.
    return undefined;
  }
}

function buildError(output: string, place: RunPlace): SuiteError {
  const message = output.slice(output.search(/^error/m));
  const file = existing(/^ *--> (.+):\d+:\d+$/m.exec(message)?.[1] ?? '', place.dir, place);
  return { message, ...(file && { file }) };
}

/** Rust's paths start at the package or at its workspace, depending on the release. */
function existing(path: string, from: string, { checkout }: RunPlace): string | undefined {
  return foldersUpFrom(from)
    .map((folder) => posix.join(folder, path))
    .find((file) => !file.startsWith('..') && readText(posix.join(checkout, file)) !== undefined);
}

/** The line is no part of the name, so that the case is the same one after lines were added above it. */
function docCase({ title, ...result }: LibtestCase, crate: Crate | undefined, place: RunPlace): TestCase | undefined {
  const [, path, item, line] = DOC_TITLE.exec(title) ?? [];
  if (path === undefined) return undefined;
  const file = existing(path, crate?.packageDir ?? place.dir, place) ?? path;
  return { name: item || posix.basename(path), suite: ['doc-tests'], file, line: Number(line), ...result };
}

/** Follows the module path as far as it names files. What is left are modules written inline. */
function unitCase(
  { title, ...result }: LibtestCase,
  crate: Crate | undefined,
  lineOf: ReturnType<typeof declarationFinder>,
  { checkout }: RunPlace,
): TestCase {
  const suite = title.replaceAll('r#', '').split('::');
  const name = suite.pop() ?? title;
  if (crate === undefined) return { name, suite, ...result };
  const modules = suite.flatMap((_, depth) => {
    const path = posix.join(posix.dirname(crate.entry), ...suite.slice(0, depth + 1));
    return [`${path}.rs`, `${path}/mod.rs`];
  });
  const files = [crate.entry, ...modules].reverse();
  const file =
    files.find((path) => lineOf(path, name) !== undefined) ??
    files.find((path) => readText(posix.join(checkout, path)) !== undefined) ??
    crate.entry;
  return { name, suite, file, line: lineOf(file, name), ...result };
}
