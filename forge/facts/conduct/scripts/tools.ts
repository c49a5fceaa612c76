/** What a command is run to find out. */
export type Purpose = 'test' | 'lint' | 'types' | 'security' | 'gate';

const TOOLS: [Purpose, RegExp][] = [
  ['gate', /^forgegate (check|verify)\b/],
  [
    'test',
    /^(jest|vitest|_?mocha|ava|tap|tape|borp|jasmine|uvu|py\.?test|unittest|tox|nox|gotestsum|ginkgo|richgo|ctest)( |$)/,
  ],
  [
    'test',
    /^(go|cargo|deno|dotnet|playwright|react-scripts|ng|hatch|manage\.py|setup\.py) (\+\S+ )?(test|nextest|tarpaulin|llvm-cov)\b|^(node|tsx) (\S+ )*--test( |$)/,
  ],
  ['test', /^(mvnw?|gradlew?) (\S+ )*(test|verify|install|package|check)( |$)/],
  [
    'lint',
    /^(eslint|oxlint|xo|standard|stylelint|flake8|pylint|golangci-lint|staticcheck|shellcheck|pre-commit run|ruff(?! format)|biome (check|lint|ci)|go vet|cargo (\+\S+ )?clippy)( |$)/,
  ],
  ['types', /^(tsc|vue-tsc|tsd|tstyche|mypy|(based)?pyright|ty check|flow check)( |$)/],
  [
    'security',
    /^((npm|pnpm|yarn|cargo) audit|cargo deny|pip-audit|bandit|gosec|govulncheck|semgrep|trivy|gitleaks|zizmor)( |$)/,
  ],
];
const TASK_NAMES: [Purpose, RegExp][] = [
  ['lint', /lint|^vet$|clippy/i],
  ['types', /type-?check|check[-:_]?types|(^|:)(types|typing|tsc|mypy|typescript)$/i],
  ['test', /(^|[-:_./])(tests?|t|unit|e2e|spec|cov(erage)?|check|verify|ci)($|[-:_.])/i],
];
/** Tasks that mend, watch or report, where a failure is no verdict. */
const NO_VERDICT = /fix|watch|update|format|report|upload|clean|debug|install|setup|deps/i;
const LAUNCHERS =
  /^((npx|bunx|uvx|env|cross-env(-shell)?|time|nice|sudo|exec|command|xvfb-run|c8|nyc|timeout \S+|(npm|pnpm|yarn) (exec|dlx)|(uv|poetry|pipenv|pdm|hatch|pipx|coverage) run|python[\d.]*|\w+=\S*)( -\S*)* )+/;

/** The command line from its real program on, with that program's folder left out. */
export function commandLine(words: readonly string[]): string {
  const bare = (line: string): string => line.replace(/^\S*\/(?=[^/\s]+)/, '');
  const line = bare(
    words
      .map((word) => word.replace(/\s+/g, '_'))
      .join(' ')
      .replace(LAUNCHERS, ''),
  ).replace(LAUNCHERS, '');
  return line.replace(/^node (?:-\S+ )*\S*node_modules\/\S*?([\w-]+)(\.[cm]?js)?(?= |$)/, '$1');
}

/** The package script, Make target or script file that a command starts. */
export function taskOf(line: string): string | undefined {
  if (/^(npm|pnpm|yarn|bun) (ci|i|install|add|audit)\b/.test(line)) return undefined;
  return (
    /^(?:npm|pnpm|yarn|bun|turbo|lerna|nx|make|just|task)(?: (?:(?:-C|--filter|--prefix|--workspace) [^-\s]\S*|-\S+))*(?: run(?:-script)?)?(?: -\S+)* ([^-\s]\S*)/.exec(
      line,
    )?.[1] ?? /^(?:(?:ba)?sh |node )?(?:\S*\/)?([\w.-]+\.(?:sh|[cm]?js|py))( |$)/.exec(line)?.[1]
  );
}

export function purposeOfTask(name: string): Purpose | undefined {
  return NO_VERDICT.test(name) ? undefined : TASK_NAMES.find(([, pattern]) => pattern.test(name))?.[0];
}

export function purposeOf(line: string): Purpose | undefined {
  if (/ --(version|help|init)\b/.test(line)) return undefined;
  const tool = line.replace(/^(pnpm|yarn) (?!audit)/, '');
  return TOOLS.find(([, pattern]) => pattern.test(tool))?.[0] ?? purposeOfTask(taskOf(line) ?? '');
}

const EXCUSES =
  / (--pass-?with-?no-?tests(?!=false)|--no-fail-on-\S+|--pass-on-failing-test-suite|--exit-zero|--issues-exit-code[= ]0|--suppress-(?:no-test|tests-failed)-exit-code|--dangerouslyIgnoreUnhandledErrors|--testFailureExitCode[= ]0|-D(?:maven\.test\.failure\.ignore|testFailureIgnore|skipTests|maven\.test\.skip)(?!=false)|--fail-never|-fn\b|--collect-only|--co\b|--listTests|--dry-run|--no-run|--noCheck|-exec[= ]\S*true\b)/i;

/** A flag with which a tool succeeds whatever it finds, or runs nothing. */
export function excuseIn(line: string): string | undefined {
  return EXCUSES.exec(line)?.[1];
}

export function doesNothing(line: string): boolean {
  return /^(echo|printf|true|:|exit|sleep|cd|ls|pwd|set|export)( |$)|^(node -e|-c|pass)\b| --(version|help)\b/.test(
    line,
  );
}
