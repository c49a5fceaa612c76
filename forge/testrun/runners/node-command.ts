import { programName, type Word } from '../scripts/words.js';

const NODE_PROGRAMS = new Set(['node', 'nodejs', 'tsx']);

/** Node's options whose value may be the next word. */
const VALUED = new Set(
  `-r --require --import --loader --experimental-loader -C --conditions --env-file --env-file-if-exists --tsconfig
   --disable-warning --unhandled-rejections --title --experimental-config-file --test-reporter --test-timeout
   --test-reporter-destination --test-name-pattern --test-skip-pattern --test-concurrency --test-shard --test-isolation
   --experimental-test-isolation --test-global-setup --test-coverage-include --test-coverage-exclude
   --test-coverage-lines --test-coverage-branches --test-coverage-functions --max-old-space-size`.split(/\s+/),
);

/** Where Node's own options end, or `undefined` when `words` do not start Node. */
export function nodeOperandIndex(words: readonly Word[]): number | undefined {
  if (!NODE_PROGRAMS.has(programName(words[0]))) return undefined;
  let index = 1;
  for (let word = words[index]; word?.value.startsWith('-'); word = words[index]) {
    index += VALUED.has(word.value) ? 2 : 1;
  }
  return Math.min(index, words.length);
}

/** Where the arguments of a package's program begin: in `jest`, `jest@29` or `node node_modules/jest/bin/jest.js`. */
export function argumentsIndex(words: readonly Word[], name: string): number | undefined {
  const operand = nodeOperandIndex(words);
  if (operand === undefined) return programName(words[0]).split('@')[0] === name ? 1 : undefined;
  // `node $NODE_FLAGS node_modules/.bin/jest` has a word that only the shell can tell from a script.
  const index = words.findIndex(
    (word, at) => at >= operand && (word.value.includes(name) || !/^[-$]/.test(word.value)),
  );
  const path = words[index]?.value ?? '';
  const installed = path.includes('node_modules/') && programName(words[index]).replace(/\.[cm]?js$/, '') === name;
  const lookedUp = words[index]?.dynamic && new RegExp(`[ /]${name}[)\`]?$`).test(path);
  return installed || lookedUp ? index + 1 : undefined;
}
