import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import type { Repository } from './repository.js';

/** Writes a loose object into the private repository, with no process. */
export function writeObject(repo: Repository, type: 'blob' | 'tree' | 'commit', content: Buffer): string {
  const data = Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);
  const id = createHash(repo.objectFormat).update(data).digest('hex');
  const folder = join(repo.privateDir, 'objects', id.slice(0, 2));
  if (existsSync(join(folder, id.slice(2)))) return id;
  // Under another name first, since git may be reading the same object just now.
  const draft = join(repo.privateDir, `object-${randomUUID()}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(draft, deflateSync(data, { level: 1 }));
  renameSync(draft, join(folder, id.slice(2)));
  return id;
}
