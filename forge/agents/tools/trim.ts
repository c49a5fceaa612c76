import { stripVTControlCharacters } from 'node:util';
import { plural } from '../../model/words.js';
import { keepEnds } from '../../sandbox/output.js';
import { clipLine } from './text.js';

const LIBRARY_FRAMES: readonly RegExp[] = [
  /^\s+at .*(node_modules[/\\]|\bnode:|\(<anonymous>\)$)/,
  // Node's test runner and Vitest leave out the "at".
  /^\s+(❯ .*node_modules\/\S+:\d+:\d+|[\w.<> ]+ \(node:\S+:\d+:\d+\)|node:\S+:\d+:\d+)$/,
  /^\s+at (java\.base\/|java\.|jdk\.|sun\.|org\.junit\.|org\.opentest4j\.|org\.apache\.maven\.|org\.gradle\.)/,
  /^\s+at \/rustc\//,
];
/** The lines indented below such a frame quote the library's source. */
const PYTHON_LIBRARY_FRAME = /^\s+File "(.*[/\\](site-packages|dist-packages|lib[/\\]python3[\d.]*)[/\\]|<frozen )/;
const PASSING = /^\s*(✓|✔|√|ok \d|PASS\b|--- PASS|=== RUN|# Subtest:|test .* \.\.\. ok$|\S+::.* PASSED)/;
const FAILING =
  /^\s*(✗|✖|✕|×|●|not ok\b|E {2,})|\b(FAIL(ED|URE)?|ERROR|Traceback|panicked)\b|(Error|Exception)\b[:[ ]|\b(error|panic|fatal)(:|\[| TS)/;
const [LINES_BEFORE, LINES_AFTER] = [2, 14];
const MAX_LINE_LENGTH = 1000;

/**
 * A command's output as a model should read it. Colours, redrawn lines and libraries' stack frames always go. Of
 * output that is still over `maxBytes`, the failures come first, and then its start and its end.
 */
export function trimOutput(output: string, maxBytes: number): string {
  const shown = stripVTControlCharacters(output).split(/\r?\n/).map(lastDrawn);
  const lines = withoutLibraryFrames(shown);
  if (Buffer.byteLength(lines.join('\n')) <= maxBytes) return lines.join('\n');

  const quiet = withoutNoise(lines.map((line) => clipLine(line, MAX_LINE_LENGTH)));
  const whole = quiet.join('\n');
  if (Buffer.byteLength(whole) <= maxBytes) return whole;
  const failures = failuresIn(quiet, maxBytes * 0.6);
  if (failures === '') return keepEnds(whole, maxBytes);
  const ends = keepEnds(whole, maxBytes - Buffer.byteLength(failures));
  return `[The output is long. Its first failures:]\n${failures}\n[Its start and its end:]\n${ends}`;
}

function lastDrawn(line: string): string {
  return line.split('\r').filter(Boolean).at(-1) ?? '';
}

function withoutLibraryFrames(lines: readonly string[]): string[] {
  const indentOf = (line: string): number => line.length - line.trimStart().length;
  const kept: string[] = [];
  let [frames, quotedBelow] = [0, Number.POSITIVE_INFINITY];
  const mark = (): void => {
    if (frames > 0) kept.push(`    [${plural(frames, 'library frame')}]`);
    frames = 0;
  };
  for (const line of lines) {
    if (indentOf(line) > quotedBelow) continue;
    const mayBeFrame = line.length <= MAX_LINE_LENGTH && /^\s/.test(line);
    // One space of indentation is kept, since the patterns would backtrack over a long run of them.
    const frame = mayBeFrame ? ` ${line.trim()}` : '';
    const isPython = PYTHON_LIBRARY_FRAME.test(frame);
    quotedBelow = isPython ? indentOf(line) : Number.POSITIVE_INFINITY;
    if (isPython || LIBRARY_FRAMES.some((pattern) => pattern.test(frame))) frames += 1;
    else {
      mark();
      kept.push(line);
    }
  }
  mark();
  return kept;
}

function withoutNoise(lines: readonly string[]): string[] {
  const kept = lines.filter((line, index) => !PASSING.test(line) && line !== lines[index - 1]);
  const left = lines.length - kept.length;
  return left === 0 ? kept : [`[Left out: ${plural(left, 'line')} of passing tests and repeats.]`, ...kept];
}

/** The first failures count most: the later ones often follow from them. */
function failuresIn(lines: readonly string[], maxBytes: number): string {
  const picked: string[] = [];
  let [next, room] = [0, maxBytes];
  for (const [index, line] of lines.entries()) {
    if (!FAILING.test(line)) continue;
    const start = Math.max(next, index - LINES_BEFORE);
    if (start > next && picked.length > 0) picked.push('[…]');
    next = index + LINES_AFTER + 1;
    for (const near of lines.slice(start, next)) {
      room -= Buffer.byteLength(near) + 1;
      if (room < 0) return picked.join('\n');
      picked.push(near);
    }
  }
  return picked.join('\n');
}
