import type { Repository } from '../git/repository.js';
import { type CommitFiles, readBlob, readFiles, SUBMODULE_MODE } from '../git/trees.js';
import { readChain, unfinished } from '../ledger/chain.js';
import { type Link, sha256Hex } from '../ledger/envelope.js';
import type { Problem } from '../model/problem.js';
import { LEDGER_FILE, parseRunFile, runFile } from '../model/run-folder.js';
import type { TrustedKey } from '../policy/schema.js';
import { readPolicy } from './change.js';

export interface RunAudit {
  run: string;
  trust: 'verified' | 'self-attested' | 'refused';
  /** Whether the base branch holds this ledger. */
  merged: boolean;
  links: number;
  problem?: Problem;
  files: { path: string; state: 'unchanged' | 'changed' | 'deleted' }[];
}

/** Checks the chains in `head` with the keys of `base`, and holds their subjects against today's files. */
export async function auditRuns(
  repo: Repository,
  { base, head }: { base: string; head: string },
  wanted: (run: string) => boolean,
): Promise<RunAudit[]> {
  const [baseFiles, headFiles] = await Promise.all([readFiles(repo, base), readFiles(repo, head)]);
  const { keys } = await readPolicy(baseFiles);
  const runs = headFiles.paths.flatMap((path) => {
    const record = parseRunFile(path);
    return record?.file === LEDGER_FILE && wanted(record.run) ? [record.run] : [];
  });
  return Promise.all(runs.map((run) => auditRun(repo, run, keys, baseFiles, headFiles)));
}

async function auditRun(
  repo: Repository,
  run: string,
  keys: TrustedKey[],
  base: CommitFiles,
  head: CommitFiles,
): Promise<RunAudit> {
  const path = runFile(run, LEDGER_FILE);
  const merged = base.entries.get(path)?.objectId === head.entries.get(path)?.objectId;
  const chain = readChain((await head.read(path)) ?? '', { run, keys, merged });
  const problem = chain.problem ?? unfinished(chain, run);
  const audit = { run, merged, links: chain.links.length };
  if (problem !== undefined) return { ...audit, trust: 'refused', problem, files: [] };
  return { ...audit, trust: chain.trust, files: await attestedFiles(repo, chain.links, head) };
}

function attestedFiles(repo: Repository, links: readonly Link[], files: CommitFiles): Promise<RunAudit['files']> {
  const latest = new Map(
    links.flatMap(({ subjects }) =>
      subjects.flatMap(({ name, digest }) => (digest.sha256 ? [[name, digest.sha256] as const] : [])),
    ),
  );
  return Promise.all(
    [...latest].map(async ([path, digest]) => {
      const entry = files.entries.get(path);
      if (entry === undefined || entry.mode === SUBMODULE_MODE) return { path, state: 'deleted' as const };
      return {
        path,
        state:
          sha256Hex(await readBlob(repo, entry.objectId)) === digest ? ('unchanged' as const) : ('changed' as const),
      };
    }),
  );
}
