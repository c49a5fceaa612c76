import { execFile } from 'node:child_process';
import { lstat, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CheckError } from '../errors.js';
import { type Client, fileText } from '../net/client.js';
import type { Notebook } from '../notebook.js';
import type { Text } from '../site/scripts.js';

const LARGEST_FILE = 5_000_000;
const SETTING = /^[ \t]*(?:export[ \t]+)?([A-Za-z_]\w*)[ \t]*=[ \t]*["']?[^\s"'#]/gm;
const PUBLIC_SETTING = /^(VITE|NEXT_PUBLIC|REACT_APP|EXPO_PUBLIC|NUXT_PUBLIC|GATSBY|PUBLIC)_|^(NODE_ENV|PORT)$/;
const ENV_LINE = /^\s{0,20}(export +)?[A-Za-z_]\w* *=/m;
const PRIVATE_FILES: [path: string, looksLike: RegExp][] = [
  ['/.env', ENV_LINE],
  ['/.env.local', ENV_LINE],
  ['/.env.production', ENV_LINE],
  ['/.git/HEAD', /^(ref: refs\/|[a-f\d]{40})/],
];

/** What a host serves when the project's folder was published in place of its build. */
export async function servedPrivateFiles(client: Client, notebook: Notebook): Promise<Text[]> {
  const found = await Promise.all(
    PRIVATE_FILES.map(async ([where, looksLike]) => {
      const text = fileText(await client.get(new URL(where, client.origin)));
      return text !== undefined && looksLike.test(text) ? [{ where, text }] : [];
    }),
  );
  for (const { where } of found.flat()) notebook.found('security/exposed-file', where);
  return found.flat();
}

/** The files that git tracks, as they are on disk. */
export async function trackedFiles(dir: string, notebook: Notebook): Promise<Text[]> {
  // A repository's own settings could otherwise have git start a program.
  const args = ['-c', 'core.fsmonitor=false', '-C', dir, 'ls-files', '-z'];
  const { stdout } = await promisify(execFile)('git', args, { maxBuffer: 100_000_000 }).catch(() => {
    throw new CheckError(`git cannot list the files of ${dir}.`, "Give --repo your project's git checkout.");
  });
  const texts: Text[] = [];
  for (const path of stdout.split('\0').filter(Boolean)) {
    const stats = await lstat(join(dir, path)).catch(() => undefined);
    if (!stats?.isFile()) continue;
    if (stats.size > LARGEST_FILE) notebook.notChecked.add(`Tracked files of more than ${LARGEST_FILE / 1e6} MB.`);
    const text = stats.size > LARGEST_FILE ? '' : decode(await readFile(join(dir, path)));
    if (text.includes('\0')) continue;
    texts.push({ where: `the repository's ${path}`, text });
    if (
      !/(^|\/)(\.env(\.[\w.-]+)?|[\w-]+\.env|\.dev\.vars)$/.test(path) ||
      /\.(example|sample|template|dist)\b/.test(path)
    )
      continue;
    const names = [...text.matchAll(SETTING)].map(([, name = '']) => name).filter((name) => !PUBLIC_SETTING.test(name));
    if (names.length > 0)
      notebook.found('security/committed-env', `${path} sets ${names.slice(0, 5).join(', ')}`, path);
  }
  notebook.notChecked.add("The repository's history.");
  return texts;
}

/** Windows PowerShell writes UTF-16. */
function decode(bytes: Buffer): string {
  return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes);
}
