import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * How a contributor would install and test one of a project's ecosystems. None of it comes from Forgegate's own
 * detection: a fault there would otherwise pass for a project whose tests fail.
 */
export interface PlainCommands {
  install?: string;
  test: string;
}

/** What an install leaves in the working tree, and later commits can use. */
export const INSTALLED_FOLDERS = ['node_modules', '.venv', 'target'];

/** The files whose change calls for another install. */
export const DECLARES_DEPENDENCIES =
  /(^|[\t/])(package(-lock)?\.json|pnpm-lock\.yaml|yarn\.lock|pyproject\.toml|setup\.(py|cfg)|tox\.ini|.*requirements.*\.txt)$/;

const REQUIREMENTS_FILE = /^((dev|tests?)[-_/]requirements|requirements([-_/](dev|tests?))?)\.txt$/;

export function plainCommands(dir: string, paths: readonly string[]): PlainCommands[] {
  const has = (path: string): boolean => paths.includes(path);
  const read = (path: string): string => (existsSync(join(dir, path)) ? readFileSync(join(dir, path), 'utf8') : '');
  const found: (PlainCommands | false)[] = [
    /"test"\s*:/.test(read('package.json')) && nodeCommands(has, read('package.json')),
    (has('pyproject.toml') || has('setup.py')) && pythonCommands(paths, read('pyproject.toml'), read('tox.ini')),
    has('go.mod') && { test: 'go test ./...' },
    has('Cargo.toml') && { test: 'cargo test --workspace' },
    has('pom.xml') && { test: 'mvn --batch-mode test' },
  ];
  return found.filter((commands) => commands !== false);
}

function nodeCommands(has: (path: string) => boolean, manifest: string): PlainCommands {
  const pinned = manifest.includes('"packageManager"');
  const manager = has('pnpm-lock.yaml') ? 'pnpm' : has('yarn.lock') ? 'yarn' : undefined;
  if (manager === undefined) {
    return { install: 'npm install --no-save --no-audit --no-fund --prefer-offline', test: 'npm test' };
  }
  const release = pinned ? manager : { pnpm: 'pnpm@10', yarn: 'yarn@1' }[manager];
  // Scripts call the manager by name, so it must be on PATH.
  const shim = `mkdir -p ../bin && printf '#!/bin/sh\\nexec corepack ${release} "$@"\\n' > ../bin/${manager} && chmod +x ../bin/${manager} && PATH="$PWD/../bin:$PATH"`;
  return { install: `${shim} && ${manager} install`, test: `${shim} && ${manager} test` };
}

function pythonCommands(paths: readonly string[], pyproject: string, tox: string): PlainCommands {
  const lists = paths.filter((path) => REQUIREMENTS_FILE.test(path)).map((path) => ` -r ${path}`);
  const groups = /^\[dependency-groups\]$(.*?)(?=^\[|$(?!\n))/ms.exec(pyproject)?.[1] ?? '';
  const group = /^(tests?|testing) *=/m.exec(groups)?.[1] ?? /^(dev) *=/m.exec(groups)?.[1];
  const deps = /^\[testenv\]\n(?:(?!\[).*\n)*?deps *=(.*\n(?:[ \t].*\n)*)/m.exec(tox)?.[1] ?? '';
  const names = deps.match(/^[ \t]*\w[\w.-]*$/gm) ?? [];
  const pip = '.venv/bin/python -m pip install --quiet --disable-pip-version-check';
  const steps = [
    '{ test -d .venv || python3 -m venv .venv; }',
    ...(group === undefined ? [] : [`${pip} 'pip>=25.1'`]),
    // pip only warns of an extra that the project lacks.
    `${pip} -e '.[test,tests,testing]' pytest${lists.join('')} ${names.join(' ')}${group === undefined ? '' : ` --group ${group}`}`,
  ];
  return { install: steps.join(' && '), test: '. .venv/bin/activate && python -m pytest' };
}
