import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';

export function findProgram(name: string): string | undefined {
  for (const dir of (process.env.PATH ?? '').split(delimiter)) {
    try {
      accessSync(join(dir, name), constants.X_OK);
      return join(dir, name);
    } catch {
      // Not in this folder.
    }
  }
  return undefined;
}

/** `describe` for tests that need other programs. Without them it skips and says why; .ci/run allows no skip. */
export function describeWith(programs: string[], title: string, body: () => void): void {
  const missing = programs.filter((name) => findProgram(name) === undefined);
  if (missing.length === 0) {
    describe(title, body);
    return;
  }
  process.stderr.write(`Skipped "${title}": ${missing.join(', ')} not found on PATH.\n`);
  describe.skip(title, body);
}
