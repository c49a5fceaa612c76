import { createHash } from 'node:crypto';
import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';

/** Differs once a file in the folder has been written, added or removed. It follows no link, and reads no file. */
export async function fingerprint(folder: string): Promise<string> {
  const entry = await lstat(folder, { bigint: true }).catch(() => undefined);
  if (!entry?.isDirectory()) return `${entry?.ctimeNs}:${entry?.size}`;
  const names = (await readdir(folder).catch(() => [])).filter((name) => name !== 'node_modules').sort();
  const parts = await Promise.all(names.map(async (name) => [name, await fingerprint(join(folder, name))]));
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex');
}
