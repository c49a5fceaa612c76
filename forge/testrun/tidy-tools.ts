import { posix } from 'node:path';
import type { Project } from './project.js';

/** A formatter or linter. Its commands take paths at the end, and pass over files that the project ignores. */
export interface TidyTool {
  /** The dependency that provides it. */
  dependency: string;
  /** Its settings files at the root. Left out for a tool that needs none. */
  config?: RegExp;
  /** The key in package.json that may hold its settings instead. */
  manifestKey?: string;
  /** Left out for a tool that picks its own files from the ones given. */
  extensions?: readonly string[];
  format?: string;
  lint?: string;
}

const JS = ['.js', '.cjs', '.mjs', '.jsx'];
const TS = ['.ts', '.cts', '.mts', '.tsx'];
const MARKDOWN = ['.md', '.markdown'];
const BIOME_FLAGS = '--no-errors-on-unmatched --files-ignore-unknown=true';

/** Fixers come before pure formatters, which have the last word on layout. */
const TOOLS: readonly TidyTool[] = [
  {
    dependency: 'eslint',
    config: /^eslint\.config\.[cm]?[jt]s$/,
    extensions: [...JS, ...TS, '.vue', '.svelte', ...MARKDOWN],
    format: 'eslint --fix --fix-type layout --quiet',
    lint: 'eslint --quiet',
  },
  {
    dependency: 'eslint',
    config: /^\.eslintrc(\.\w+)?$/,
    manifestKey: 'eslintConfig',
    extensions: [...JS, ...TS],
    format: 'eslint --fix --fix-type layout --quiet',
    lint: 'eslint --quiet',
  },
  { dependency: 'standard', extensions: JS, format: 'standard --fix', lint: 'standard' },
  { dependency: 'xo', extensions: [...JS, ...TS], format: 'xo --fix', lint: 'xo --quiet' },
  { dependency: 'oxlint', extensions: [...JS, ...TS], lint: 'oxlint --quiet --no-error-on-unmatched-pattern' },
  { dependency: 'markdownlint-cli', extensions: MARKDOWN, format: 'markdownlint --fix', lint: 'markdownlint' },
  {
    dependency: 'markdownlint-cli2',
    extensions: MARKDOWN,
    format: 'markdownlint-cli2 --no-globs --fix',
    lint: 'markdownlint-cli2 --no-globs',
  },
  {
    dependency: '@biomejs/biome',
    config: /^\.?biome\.jsonc?$/,
    format: `biome check --write --linter-enabled=false ${BIOME_FLAGS}`,
    lint: `biome lint ${BIOME_FLAGS}`,
  },
  { dependency: 'dprint', config: /^\.?dprint\.jsonc?$/, format: 'dprint fmt --allow-no-files' },
  { dependency: 'oxfmt', config: /^\.oxfmtrc\.jsonc?$/, format: 'oxfmt --no-error-on-unmatched-pattern' },
  {
    dependency: 'prettier',
    config: /^(\.prettierrc(\.\w+)?|\.prettierignore|prettier\.config\.\w+)$/,
    manifestKey: 'prettier',
    format: 'prettier --write --ignore-unknown',
  },
];

/** A dependency alone is weak evidence: Prettier is often there for another tool's sake. */
export function detectTools({ root, files }: Project): TidyTool[] {
  if (root === undefined) return [];
  const { manifest } = root;
  const scriptWords = new Set([...manifest.scripts.values()].flatMap((text) => text.split(/[\s;&|]+/)));
  const declares = (name: string): boolean => manifest.devDependencies.has(name) || manifest.dependencies.has(name);
  const isConfigured = ({ config, manifestKey }: TidyTool): boolean =>
    files.paths.some((path) => config?.test(path)) || (manifestKey !== undefined && manifestKey in manifest);
  // ESLint cannot run without settings. It is also often installed by way of a shared configuration.
  const isUsed = (tool: TidyTool): boolean =>
    tool.dependency === 'eslint'
      ? isConfigured(tool) && (declares('eslint') || scriptWords.has('eslint'))
      : declares(tool.dependency) &&
        (tool.config === undefined || isConfigured(tool) || scriptWords.has(posix.basename(tool.dependency)));
  const used = TOOLS.filter(isUsed);
  const readsTypeScript = [...manifest.devDependencies.keys()].some((name) =>
    /typescript-eslint|^eslint-config-|\/eslint-config/.test(name),
  );
  return used
    .filter((tool, index) => used.findIndex((other) => other.dependency === tool.dependency) === index)
    .map((tool) => (tool.manifestKey === 'eslintConfig' && !readsTypeScript ? { ...tool, extensions: JS } : tool));
}
