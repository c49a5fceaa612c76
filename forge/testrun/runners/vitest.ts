import { join } from 'node:path';
import { readText } from '../disk.js';
import { tryManifest } from '../manifest.js';
import { foldersUpFrom } from '../project.js';
import { readJestJson } from '../reports/jest-json.js';
import { SCRATCH } from '../scripts/scratch.js';
import { indexOrEnd, literal, source, takeOptions } from '../scripts/words.js';
import { argumentsIndex } from './node-command.js';
import { REPORT_PATH, type TestRunner } from './runner.js';

const RUNS_NO_TESTS = new Set(['bench', 'list', 'init', 'typecheck', '--version', '--help', '--clearCache']);
const REPLACED = /^(-w|--(watch|no-watch|run|ui|includeTaskLocation)(=.*)?)$/;

/** Earlier releases refuse `--includeTaskLocation`. */
const FIRST_MAJOR_WITH_LOCATIONS = 3;

export const vitest: TestRunner = {
  async instrument(words, { number }) {
    const start = argumentsIndex(words, 'vitest');
    if (start === undefined || RUNS_NO_TESTS.has(words[start]?.value ?? '')) return undefined;
    const watches = ['watch', 'dev'].includes(words[start]?.value ?? '');
    const jsonFiles = takeOptions(words.slice(watches ? start + 1 : start), ['--outputFile.json']);
    const { rest, values: sharedFiles } = takeOptions(jsonFiles.rest, ['--outputFile']);
    const reporters = takeOptions(rest, ['--reporter']).values.map((word) => word.value);
    const shared = sharedFiles.at(-1);
    const hasJson = reporters.includes('json');

    // One file for all reporters cannot be combined with one for each.
    const theirs = reporters.filter((name) => name !== 'json' && /^[\w-]+$/.test(name));
    const ours = [
      ...(shared ? theirs.map((name) => source(`--outputFile.${name}=${shared.text}`)) : []),
      ...(reporters.length === 0 ? [literal('--reporter=default')] : []),
      ...(hasJson ? [] : [literal('--reporter=json')]),
      literal('--run'),
      source(`$(cat "$${SCRATCH}/${flagsFile(number)}")`),
      source(`--outputFile.json=${REPORT_PATH}`),
    ];
    const kept = rest.filter((word) => !REPLACED.test(word.value));
    const end = indexOrEnd(kept, '--');
    return {
      words: [...words.slice(0, start), ...kept.slice(0, end), ...ours, ...kept.slice(end)],
      copyTo: jsonFiles.values.at(-1) ?? (hasJson ? shared : undefined),
    };
  },

  /** The version is the checkout's, so it is not known when the plan is made. */
  supportFiles({ dir, number }) {
    const installed = foldersUpFrom(dir)
      .map((folder) => tryManifest(readText(join(folder, 'node_modules/vitest/package.json'))))
      .find((manifest) => manifest !== undefined);
    const major = Number.parseInt(installed?.version ?? '0', 10);
    return { [flagsFile(number)]: major >= FIRST_MAJOR_WITH_LOCATIONS ? '--includeTaskLocation' : '' };
  },

  read: readJestJson,
};

function flagsFile(number: number): string {
  return `vitest-flags-${number}`;
}
