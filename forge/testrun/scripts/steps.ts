import { programName, type Word } from './words.js';

const CHECKERS = new Set(
  `attw biome black check-dts cspell eslint flake8 golangci-lint isort knip markdownlint markdownlint-cli2 mypy neostandard
   oxlint prettier publint pylint pyright ruff semistandard size-limit snazzy standard staticcheck stylelint ts-standard
   tsd tslint tstyche xo`.split(/\s+/),
);
const CHECKING_COMMANDS = /^(go vet|cargo (clippy|fmt)|flow check|(c8|nyc) (check-coverage|report)|coverage report)$/;

/** `check`: it only judges files. `typed-build`: it writes its output even when it finds type errors. */
export function kindOfStep(words: readonly Word[]): 'check' | 'typed-build' | undefined {
  const program = programName(words[0]);
  if (CHECKERS.has(program) || CHECKING_COMMANDS.test(`${program} ${words[1]?.value}`)) return 'check';
  if (!/^(vue-)?tsc$/.test(program)) return undefined;
  return words.some(({ value }) => value === '--noEmit') ? 'check' : 'typed-build';
}
