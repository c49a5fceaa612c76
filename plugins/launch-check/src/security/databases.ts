import * as z from 'zod';
import { CheckError } from '../errors.js';
import { type Reply, type Sending, send } from '../net/send.js';
import type { Notebook } from '../notebook.js';
import type { Text } from '../site/scripts.js';
import { claimsOf, FIREBASE, type Key } from './keys.js';

export const DATABASE_KINDS = ['supabase', 'firebase', 'firestore'] as const;
export interface Database {
  kind: (typeof DATABASE_KINDS)[number];
  url: string;
}

const MOST_DATABASES = 4;
const MOST_TABLES = 50;
const DENIED = [401, 403];
const description = z.object({ paths: z.record(z.string(), z.unknown()) });

interface Probe {
  texts: readonly Text[];
  keys: readonly Key[];
  /** Named by the user. */
  tables: readonly string[];
  notebook: Notebook;
  deadline: AbortSignal;
}

const allIn = (texts: readonly Text[], pattern: RegExp): string[] => [
  ...new Set(texts.flatMap(({ text }) => [...text.matchAll(pattern)].map((match) => match[1] ?? match[0]))),
];

/** The hosted databases that the site holds a key for. An address alone may be a mention of somebody else's. */
export function databasesIn(texts: readonly Text[], keys: readonly Key[]): Database[] {
  const has = (kind: string): boolean => keys.some((key) => key.kind === kind);
  const projects = keys.flatMap(({ kind, value }) => (kind.startsWith('Supabase') ? [claimsOf(value).ref] : []));
  const supabase = allIn(texts, /https:\/\/([a-z\d]{20})\.supabase\.co/g).filter(
    (ref) => projects.includes(ref) || has('Supabase publishable key'),
  );
  const google = has(FIREBASE) ? texts : [];
  const usesFirestore = google.some(({ text }) => text.includes('firestore.googleapis.com'));
  const realtime = allIn(
    google,
    /database_?URL["']?\s*:\s*["'`](https:\/\/[a-z\d.-]{1,100}\.(?:firebaseio\.com|firebasedatabase\.app))\/?["'`]/gi,
  );
  return [
    ...supabase.map((ref) => ({ kind: 'supabase' as const, url: `https://${ref}.supabase.co` })),
    ...realtime.map((url) => ({ kind: 'firebase' as const, url })),
    ...allIn(
      usesFirestore ? google : [],
      /(?:projectId|FIREBASE_PROJECT_ID)["']?\s*:\s*["'`]([a-z][a-z\d-]{4,29})["'`]/g,
    ).map((id) => ({
      kind: 'firestore' as const,
      url: `https://firestore.googleapis.com/v1/projects/${id}`,
    })),
  ];
}

/** Asks as a stranger would, with no key but a public one. No row is kept, searched or shown. */
export async function probeDatabases(databases: readonly Database[], probe: Probe): Promise<void> {
  if (databases.length > MOST_DATABASES)
    probe.notebook.gap(
      'security',
      `Only ${MOST_DATABASES} of ${databases.length} databases were tried. Name yours with --database.`,
    );
  if (databases.length === 0)
    probe.notebook.notChecked.add('A database: none was found in the site. --database names one.');
  for (const database of databases.slice(0, MOST_DATABASES)) {
    await PROBES[database.kind](database.url, probe).catch((error: unknown) => {
      if (!(error instanceof CheckError) || probe.deadline.aborted) throw error;
      probe.notebook.gap('security', `The database was not tried in full. ${error.message}`);
    });
  }
}

async function ask(
  address: string,
  sending: Sending,
  { deadline }: Probe,
  expected: readonly number[],
): Promise<Reply> {
  const reply = await send(new URL(address), sending, deadline);
  if (expected.includes(reply.status)) return reply;
  throw new CheckError(`${address} answered HTTP ${reply.status}.`, '');
}

function parsed({ body }: Reply): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

const PROBES: Record<Database['kind'], (url: string, probe: Probe) => Promise<void>> = {
  async supabase(url, probe) {
    const own = probe.keys.filter(({ kind, isPublic }) => isPublic && kind.startsWith('Supabase'));
    const key = (own.find(({ value }) => url.includes(`//${claimsOf(value).ref}.`)) ?? own[0])?.value;
    if (key === undefined) throw new CheckError('The site holds no public Supabase key to ask with.', '');
    const headers = { apikey: key, authorization: `Bearer ${key}` };
    // Newer projects keep their list of tables from a public key, so the site's own queries are read too.
    const listed = description.safeParse(
      parsed(await ask(`${url}/rest/v1/`, { headers }, probe, [200, 404, ...DENIED])),
    ).data;
    const tables = new Set([
      ...probe.tables,
      ...allIn(probe.texts, /\.from\(\s*["'`](\w{1,63})["'`]\s*\)\s*\.(?:select|insert|update|upsert|delete)\b/g),
      ...Object.keys(listed?.paths ?? {}).flatMap((path) => /^\/([^/]{1,63})$/.exec(path)?.[1] ?? []),
    ]);
    if (tables.size === 0 && listed === undefined) throw new CheckError(`No table of ${url} could be named.`, '');
    if (listed === undefined)
      probe.notebook.notChecked.add(`Tables other than ${[...tables].join(', ')}: the database does not list them.`);
    if (
      listed === undefined &&
      probe.tables.length === 0 &&
      allIn(probe.texts, /\.from\([\w.]{1,40}\)\.select\(/g).length > 0
    )
      probe.notebook.gap(
        'security',
        'The site names a table by a variable, and the database does not list them. Name each with --table.',
      );
    let answered = 0;
    for (const table of [...tables].slice(0, MOST_TABLES)) {
      const reply = await ask(`${url}/rest/v1/${encodeURIComponent(table)}?select=*&limit=1`, { headers }, probe, [
        200,
        206,
        404,
        ...DENIED,
      ]);
      const rows = parsed(reply);
      // A key that is refused looks like a locked table, but for PostgreSQL's code.
      if (Array.isArray(rows) || reply.body.includes('42501')) answered += 1;
      if (Array.isArray(rows) && rows.length > 0)
        probe.notebook.found(
          'security/open-database',
          `The table ${table} at ${url} gave a row to a stranger`,
          `${url} ${table}`,
        );
    }
    if (tables.size > 0 && answered === 0)
      throw new CheckError(`${url} refused the site's key, or has none of its tables.`, '');
    if (tables.size > MOST_TABLES) throw new CheckError(`It has more than ${MOST_TABLES} tables.`, '');
    probe.notebook.notChecked.add('Writes to the database, and empty tables, which answer as locked ones do.');
  },

  async firebase(url, probe) {
    const { status } = await ask(`${url}/.json?shallow=true&print=silent`, { statusOnly: true }, probe, [
      200,
      204,
      ...DENIED,
    ]);
    if (!DENIED.includes(status))
      probe.notebook.found('security/open-database', `The root of ${url} can be read with no sign-in`, url);
    probe.notebook.notChecked.add("Writes to the database, and rules for paths below the database's root.");
  },

  async firestore(url, probe) {
    const address = `${url}/databases/(default)/documents/users?pageSize=1&mask.fieldPaths=__name__`;
    const { status } = await ask(address, { statusOnly: true }, probe, [200, ...DENIED]);
    if (status === 200)
      probe.notebook.found(
        'security/open-database',
        `The collection users at ${url} can be listed with no sign-in`,
        url,
      );
    probe.notebook.notChecked.add('Writes to Firestore, and rules that open only collections other than users.');
  },
};

/** Firebase is also used for sign-in alone. */
export function usesFirebaseData(texts: readonly Text[], keys: readonly Key[]): boolean {
  return (
    keys.some(({ kind }) => kind === FIREBASE) &&
    texts.some(({ text }) => /firebaseio\.com|firebasedatabase\.app|firestore/i.test(text))
  );
}
