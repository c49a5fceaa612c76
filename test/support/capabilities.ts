import { generateKeyPairSync } from 'node:crypto';
import { challenge } from '../../forge/capabilities/admit.js';
import { Library } from '../../forge/capabilities/library.js';
import { folderShelf } from '../../forge/capabilities/shelf.js';
import { submitOwn } from '../../forge/capabilities/submit.js';
import { personalKeyring } from '../../forge/ledger/keys.js';
import { parsePolicy } from '../../forge/policy/load.js';
import { session, write } from './pipeline.js';
import { tempDir } from './temp.js';

export const INTENT = 'count the words of a text';
export const NAME = 'count-words-of-text';
/** Wrong for two spaces in a row. */
export const NAIVE = "function run(text) { return text === '' ? 0 : text.trim().split(/\\s/).length; }";
export const RIGHT = 'function run(text) { return text.split(/\\s+/).filter(Boolean).length; }';
export const OUTLINE = {
  description: 'Counts the words of a text.',
  intents: [INTENT],
  input: { type: 'string' },
  output: { type: 'integer' },
  cases: [
    { kind: 'normal', payload: 'one', expect: 1 },
    { kind: 'normal', payload: 'one two', expect: 2 },
    { kind: 'edge', payload: '', expect: 0 },
    { kind: 'contract', payload: 1, refused: true },
  ],
};
export const MILD = [
  { payload: 'a\tb', expect: 2 },
  { payload: ' a ', expect: 1 },
];
export const OTHER_MILD = [
  { payload: 'a\nb', expect: 2 },
  { payload: 'a-b', expect: 1 },
];
export const DOUBLE_SPACE = { payload: 'a  b', expect: 2 };

export const AUTHOR = { by: 'author', secrets: [] };
export const CHALLENGER = { by: 'challenger', secrets: [] };

export const definitionOf = (source: string, changes = {}) => ({ ...OUTLINE, source: [source], ...changes }) as never;
export const newSigner = () => personalKeyring(generateKeyPairSync('ed25519').privateKey).signer('controller');
export const libraryIn = (dir = tempDir(), policy?: string) => new Library(folderShelf(dir), parsePolicy(policy));

/** Submits a version, and has it challenged. */
export async function addVersion(library: Library, source: string, changes = {}, name = NAME) {
  await submitOwn(library, name, definitionOf(source, changes), AUTHOR);
  return challenge(library, name, MILD, CHALLENGER);
}

export const writes = (...sources: string[]) =>
  session(
    'implementer',
    ...sources.map((source) => [write('run.js', source), write('capability.json', JSON.stringify(OUTLINE))]),
  );
export const reviews = (...attempts: object[][]) =>
  session('reviewer', ...attempts.map((cases) => [write('adversarial.json', JSON.stringify(cases))]));
