import { cp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { makeScratchFolder, removeScratchFolder } from '../../model/scratch.js';
import type { StackSite } from './stack.js';

const EMPTY_MODULE = {
  'go.mod': 'module seed\n',
  'seed_test.go': 'package seed\n\nimport "testing"\n\nfunc TestSeed(t *testing.T) {}\n',
};

let seed: Promise<string | undefined> | undefined;

/**
 * Fills a new build cache with what every test program needs of Go's own library, which is most of a small project's
 * build. That is compiled once for this process, with no project's code in reach, and each checkout gets its own copy.
 */
export async function seedBuildCache(cache: string, site: StackSite): Promise<void> {
  seed ??= compileSeed(site);
  const from = await seed;
  // It only saves time: without it Go compiles from nothing.
  if (from !== undefined) await cp(from, cache, { recursive: true, force: false }).catch(() => undefined);
}

async function compileSeed({ context: { runner, signal }, timeoutMs }: StackSite): Promise<string | undefined> {
  const dir = makeScratchFolder();
  const env = { GOWORK: 'off', GOPATH: join(dir, 'go'), GOCACHE: join(dir, 'build') };
  try {
    for (const [name, text] of Object.entries(EMPTY_MODULE)) await writeFile(join(dir, name), text);
    const { exitCode } = await runner.run({ script: 'go test .', cwd: dir, writable: dir, env, timeoutMs, signal });
    if (exitCode === 0) return env.GOCACHE;
  } catch {
    // The run that asked was stopped, so the next one tries again.
    seed = undefined;
  }
  await removeScratchFolder(dir);
  return undefined;
}
