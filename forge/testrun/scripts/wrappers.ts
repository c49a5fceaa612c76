import { programName, type Word } from './words.js';

/** Programs that start the rest of their command line, with those of their options that take no value. */
const WRAPPERS: Readonly<Record<string, readonly string[]>> = {
  bunx: [],
  c8: ['--all', '--100', '--check-coverage', '--clean', '--per-file', '--skip-full'],
  'cross-env': [],
  dotenv: [],
  dotenvx: [],
  env: ['-i'],
  'env-cmd': ['--silent', '--fallback'],
  exec: [],
  nice: [],
  npx: ['-y', '--yes', '--no', '--no-install', '-q', '--quiet', '--offline'],
  nyc: ['--all', '-a', '--check-coverage', '--silent', '-s', '--cache'],
  time: ['-p', '-v'],
  timeout: ['--foreground', '--preserve-status'],
  'xvfb-run': ['-a', '--auto-servernum'],
};

/** Words of a wrapper's own that are no options. */
const OWN_OPERANDS: Readonly<Record<string, RegExp>> = { dotenvx: /^run$/, timeout: /^\d/ };

/** Taken as the wrapped program even after an option that we do not know. */
const LIKELY_PROGRAMS = new Set([
  'node',
  'tsx',
  'jest',
  'vitest',
  'mocha',
  '_mocha',
  'npm',
  'pnpm',
  'yarn',
  'run-s',
  'run-p',
]);

/** The position of the program that does the work: 2 in `cross-env TZ=UTC jest`. */
export function programIndex(words: readonly Word[], from = 0): number {
  const wrapper = programName(words[from]);
  const switches = Object.hasOwn(WRAPPERS, wrapper) ? WRAPPERS[wrapper] : undefined;
  if (switches === undefined) return from;
  for (let index = from + 1; index < words.length; index += 1) {
    const value = words[index]?.value ?? '';
    const previous = words[index - 1]?.value ?? '';
    if (value.startsWith('-') || /^\w+=/.test(value) || OWN_OPERANDS[wrapper]?.test(value)) continue;
    const followsOption = /^--?\w[^=]*$/.test(previous) && !switches.includes(previous);
    const namesPackage = wrapper === 'npx' && ['-p', '--package'].includes(previous);
    const likely = LIKELY_PROGRAMS.has(value) || Object.hasOwn(WRAPPERS, value);
    if (!namesPackage && (!followsOption || likely)) return programIndex(words, index);
  }
  return from;
}
