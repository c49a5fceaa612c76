import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { Kysely } from 'kysely';
import { describeError, ForgeError } from '../../forge/model/errors.js';
import { migrate, type Tables } from './migrations.js';
import { pgliteDialect } from './pglite.js';

/** Opens or creates the embedded database, at this release's schema. The caller must hold the folder's lock. */
export async function openDatabase(dataDir: string): Promise<Kysely<Tables>> {
  const path = join(dataDir, 'database');
  const pglite = await PGlite.create(path).catch((error: unknown) => {
    throw new ForgeError(
      `Could not open the database in ${path} (${describeError(error)}).`,
      'If it is damaged, move it away and label the unfinished issues again: their finished stages are in git.',
    );
  });
  const db = new Kysely<Tables>({ dialect: pgliteDialect(pglite) });
  try {
    await migrate(db);
    return db;
  } catch (error) {
    await db.destroy();
    throw error;
  }
}
