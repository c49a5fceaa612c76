import { posix } from 'node:path';
import { readNodeEvents } from '../reports/node-events.js';
import { SCRATCH } from '../scripts/scratch.js';
import { joinWords, literal, source, type Word } from '../scripts/words.js';
import { nodeOperandIndex } from './node-command.js';
import { NODE_REPORTER } from './node-reporter.js';
import { REPORT_FOLDER, type RunnerContext, type TestRunner } from './runner.js';

/** Under node_modules, so that it never counts towards a coverage floor. */
const REPORTER_FILE = 'node_modules/reporter.mjs';
const IMPORTS_NODE_TEST = /(\bfrom|\b(require|import)\s*\()\s*['"]node:test['"]/;
const SOURCE_FILE = /\.[cm]?[jt]sx?$/;
const TO_STDOUT = '--test-reporter-destination=stdout';
const MAX_NEIGHBOURS = 40;

export const nodeTest: TestRunner = {
  async instrument(words, context) {
    const operand = nodeOperandIndex(words);
    if (operand === undefined) return undefined;
    const options = words.slice(1, operand);
    const usesRunner = options.some((word) => word.value === '--test') || followsVariable(words, operand);
    const evidence = usesRunner ? 'certain' : await holdsTests(words[operand], context);
    if (evidence === undefined) return undefined;

    const ours = [
      ...completeReporters(`${context.surroundings} ${joinWords(options)}`),
      source(`--test-reporter="file://$${SCRATCH}/${REPORTER_FILE}?"${REPORT_FOLDER}`),
      // With a shared destination, `--test-force-exit` would wait for only one of the reporters.
      source(`--test-reporter-destination=${REPORT_FOLDER}/unused`),
    ];
    const kept = options.filter((word) => word.value !== '--watch');
    const end = kept.at(-1)?.value === '--' ? kept.length - 1 : kept.length;
    return {
      words: [...words.slice(0, 1), ...kept.slice(0, end), ...ours, ...kept.slice(end), ...words.slice(operand)],
      optional: evidence === 'likely',
    };
  },
  supportFiles: () => ({ [REPORTER_FILE]: NODE_REPORTER }),
  read: readNodeEvents,
};

/** Once there are two reporters, Node wants a destination for each, and its default reporter is gone. */
function completeReporters(commandLine: string): Word[] {
  if (commandLine.includes('--test-reporter-destination')) return [];
  if (commandLine.includes('--test-reporter')) return [literal(TO_STDOUT)];
  const branches = [
    '(*--test-reporter-destination*)',
    `(*--test-reporter*) echo ${TO_STDOUT}`,
    `(*) echo --test-reporter=spec ${TO_STDOUT}`,
  ];
  return [source(`$(case "\${NODE_OPTIONS-}" in ${branches.join(';; ')};; esac)`)];
}

/** As in `node $NODE_FLAGS --test`. */
function followsVariable(words: readonly Word[], operand: number): boolean {
  return words[operand]?.dynamic === true && words.some((word) => word.value === '--test');
}

/** Whether `node FILE` runs node:test tests: its own, or ones beside it that it may load. */
async function holdsTests(
  entry: Word | undefined,
  { dir, files }: RunnerContext,
): Promise<'certain' | 'likely' | undefined> {
  if (entry === undefined || entry.dynamic) return undefined;
  const named = posix.join(dir, entry.value);
  const path = [named, `${named}.js`, posix.join(named, 'index.js')].find((found) => files.paths.includes(found));
  if (path === undefined) return undefined;
  const usesNodeTest = async (file: string): Promise<boolean> => IMPORTS_NODE_TEST.test((await files.read(file)) ?? '');
  if (await usesNodeTest(path)) return 'certain';
  if (!/test|spec/i.test(path)) return undefined;

  const folder = posix.dirname(path);
  const neighbours = files.paths.filter(
    (file) => SOURCE_FILE.test(file) && (folder === '.' ? /test|spec/i.test(file) : file.startsWith(`${folder}/`)),
  );
  for (const file of neighbours.slice(0, MAX_NEIGHBOURS)) if (await usesNodeTest(file)) return 'likely';
  return undefined;
}
