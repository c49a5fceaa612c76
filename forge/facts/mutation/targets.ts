import picomatch from 'picomatch';
import { addedLines } from '../../git/diff.js';
import type { Repository } from '../../git/repository.js';
import type { Policy } from '../../policy/schema.js';
import type { Classify } from '../../policy/scopes.js';
import type { Change } from '../change.js';
import { declaresRefactor } from '../intent.js';
import { languageOf } from './languages/registry.js';
import type { Mutant } from './mutants.js';
import { type FileRevision, mutantsOfRevisions, readRevision } from './revision.js';

/** Only at the top of the repository or of a package: deeper down, `examples` or `scripts` may be the product. */
const SIDE_FOLDERS =
  '{script,scripts,example,examples,_examples,samples,bench,benches,benchmark,benchmarks,doc,docs,website,fuzz,dist,build}';
const EXCLUDED = [
  `${SIDE_FOLDERS}/**`,
  `{packages,crates,apps}/*/${SIDE_FOLDERS}/**`,
  '{bench,benchmark,benchmarks,build,example}.*',
  '**/{vendor,third_party,node_modules,generated,__generated__,migrations}/**',
  '**/*.{d,min,bundle,generated,gen,pb,config,conf,stories,bench}.*',
  '**/{*_pb2.py,*_pb2_grpc.py,zz_generated*.go,.*rc.*,setup.py,noxfile.py,manage.py,build.rs,tests.rs,gulpfile.*,Gruntfile.*}',
];
const GENERATED = /@generated\b|\bgenerated\b.*\bDO NOT EDIT\b/i;
const OTHER_CODE = /\.(c|cc|cpp|h|hpp|cs|kt|scala|groovy|rb|php|swift|dart|ex|lua|sh|pyx|vue|svelte|astro)$/;

export interface Targets {
  mutants: Mutant[];
  /** Changed code that the policy or the built-in list leaves out. */
  excluded: string[];
  /** Changed code that has no grammar here, is too large, or was parsed only in part. */
  unread: string[];
}

export function exclusions({ mutation: { exclude } }: Policy): (path: string) => boolean {
  const own = exclude.filter((glob) => !glob.startsWith('!'));
  const keptIn = exclude.flatMap((glob) => /^!(.+)/.exec(glob)?.[1] ?? []);
  const [listed, kept] = [picomatch([...EXCLUDED, ...own], { dot: true }), picomatch(keptIn, { dot: true })];
  return (path) => listed(path) && !kept(path);
}

/** Reads the change's source, and makes the mutants of what is new in it. It runs nothing. */
export async function findTargets(repo: Repository, change: Change, classify: Classify): Promise<Targets> {
  const isExcluded = exclusions(change.policy);
  const renamedAway = new Set(change.renames.values());
  const targets: Targets = { mutants: [], excluded: [], unread: [] };
  const revisions: FileRevision[] = [];
  for (const { path, status } of change.files) {
    if (classify(path) !== 'source' || renamedAway.has(path)) continue;
    const language = languageOf(path);
    if (language === undefined) {
      if (status !== 'deleted' && OTHER_CODE.test(path) && !isExcluded(path)) targets.unread.push(path);
      continue;
    }
    const oldPath = change.renames.get(path) ?? path;
    const [old = '', text = ''] = await Promise.all([change.mergeBaseFiles.read(oldPath), change.headFiles.read(path)]);
    if (old === text) continue;
    // Only the base's word counts, or a comment at the top of a file would hide it from the gate.
    if (isExcluded(path) || GENERATED.test(old.slice(0, 1000))) {
      if (text !== '') targets.excluded.push(path);
      continue;
    }
    const [from, to] = [change.mergeBaseFiles.entries.get(oldPath), change.headFiles.entries.get(path)];
    const changedLines = new Set(
      from && to && old !== '' && text !== ''
        ? await addedLines(repo, from.objectId, to.objectId)
        : text.split('\n').map((_, index) => index + 1),
    );
    const revision = await readRevision({ path, text, language }, old, changedLines);
    if (!revision?.complete && text !== '') targets.unread.push(path);
    if (revision !== undefined) revisions.push(revision);
  }
  const mutants = mutantsOfRevisions(revisions);
  return { ...targets, mutants: declaresRefactor(change) ? withRewritesExcused(mutants, revisions) : mutants };
}

/** A refactor need not test what had no test before it. It has only rewritten a function that has not grown. */
function withRewritesExcused(mutants: readonly Mutant[], revisions: readonly FileRevision[]): Mutant[] {
  return mutants.map((mutant) => {
    const revision = revisions.find(({ file }) => file === mutant.file);
    const size = (side: 'before' | 'after'): number =>
      revision?.[side].filter(({ owner }) => owner === mutant.owner).length ?? 0;
    return mutant.kind === 'deletion' && size('after') <= size('before') ? { ...mutant, kind: 'chore' } : mutant;
  });
}
