import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

const made: string[] = [];
afterAll(() => {
  for (const dir of made.splice(0)) rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
});

/** A folder that is removed when the test file ends. */
export function tempDir(files: Record<string, string> = {}): string {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'forgegate-test-')));
  made.push(dir);
  writeFiles(dir, files);
  return dir;
}

export function writeFiles(dir: string, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
}

/** Every entry below `dir`, and `dir` itself, with its mode and its text or target. */
export function contentsOf(dir: string, path: string = '.'): Record<string, string> {
  const stats = lstatSync(join(dir, path));
  const read = stats.isFile() ? readFileSync : stats.isSymbolicLink() ? readlinkSync : () => '';
  const inside = stats.isDirectory() ? readdirSync(join(dir, path)) : [];
  return Object.assign(
    { [path]: `${stats.mode.toString(8)} ${read(join(dir, path))}` },
    ...inside.map((name) => contentsOf(dir, join(path, name))),
  );
}
