import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Sides } from '../edits/sides.js';

/** The runner's settings as they were, on a tree that keeps the change's dependencies and build. */
export interface OldConfig {
  reverted: string[];
  written: Record<string, string>;
}

const RUNNER_FILE = /^((jest|vitest)\.(config|setup|workspace)\.|setupTests\.|\.mocharc|\.?pytest\.(ini|toml)$)/;
/** The files that hold other settings too, and the part of each that is the runner's. */
const SHARED: [name: RegExp, part: RegExp][] = [
  [/^(tox\.ini|setup\.cfg)$/, /^\[(tool:)?pytest\][^\n]*(\n(?!\[)[^\n]*)*/gm],
  [/^pyproject\.toml$/, /^\[tool\.pytest\b[^\n]*(\n(?!\[)[^\n]*)*/gm],
];
const MANIFEST_KEYS = ['jest', 'mocha'];

export async function readOldConfig({ change, harness, source }: Sides): Promise<OldConfig> {
  const config: OldConfig = { reverted: [], written: {} };
  const isListed = picomatch(
    change.policy.paths.harness.filter((glob) => !glob.startsWith('!')),
    { dot: true },
  );
  for (const { path } of [...harness, ...source]) {
    const name = posix.basename(path);
    const part = SHARED.find(([pattern]) => pattern.test(name))?.[1];
    const isShared = part !== undefined || name === 'package.json' || name.startsWith('vite.config.');
    if (RUNNER_FILE.test(name) || (isListed(path) && !isShared)) config.reverted.push(path);
    if (!isShared) continue;
    const [old = '', now = ''] = await Promise.all([change.mergeBaseFiles.read(path), change.headFiles.read(path)]);
    if (name === 'package.json') {
      const text = withOldKeys(old, now);
      if (text !== undefined) config.written[path] = text;
    } else if (part === undefined) {
      if (/\btest\b/.test(old + now)) config.reverted.push(path);
    } else {
      const [was, is] = [old, now].map((text) => partOf(text, part));
      if (was !== is) config.written[path] = `${now.replace(part, '')}\n${was}\n`;
    }
  }
  return config;
}

/** Whether an edit to a file that holds other settings too may reach the runner's. */
export function editsRunnerPart(path: string, old: string, now: string): boolean {
  const name = posix.basename(path);
  if (name === 'package.json') return withOldKeys(old, now) !== undefined;
  const part = SHARED.find(([pattern]) => pattern.test(name))?.[1];
  if (part !== undefined) return partOf(old, part) !== partOf(now, part);
  return name.startsWith('vite.config.') && /\btest\b/.test(old + now);
}

function partOf(text: string, part: RegExp): string {
  return (text.match(part) ?? []).map((each) => each.trim()).join('\n');
}

function withOldKeys(oldText: string, text: string): string | undefined {
  const [old, now] = [parse(oldText), parse(text)];
  if (now === undefined || MANIFEST_KEYS.every((key) => JSON.stringify(old?.[key]) === JSON.stringify(now[key])))
    return undefined;
  return JSON.stringify({ ...now, ...Object.fromEntries(MANIFEST_KEYS.map((key) => [key, old?.[key]])) });
}

function parse(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text.replace(/^\uFEFF/, ''));
    return typeof value === 'object' && value !== null ? { ...value } : undefined;
  } catch {
    // A fixture may hold a broken manifest on purpose. The project's own has been refused before this.
    return undefined;
  }
}
