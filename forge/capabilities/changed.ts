import type { Change } from '../facts/change.js';
import { ForgeError } from '../model/errors.js';
import { CAPABILITIES_FOLDER, fileIn } from '../model/memory-folders.js';
import type { Problem } from '../model/problem.js';
import { type Capability, labelOf, whyNoApprover } from './history.js';
import { Library } from './library.js';
import { replay } from './quarantine.js';
import { parseFileName } from './records.js';
import { treeShelf } from './shelf.js';

export interface CapabilityFacts {
  /** How many versions were proven anew. */
  proven: number;
  problems: Problem[];
}

const pathOf = (file: string): string => `${CAPABILITIES_FOLDER}/${file}`;

/** Proves again every capability that a change touches, under the base's policy. Only QuickJS runs its code. */
export async function reproveChanged({
  files,
  headFiles,
  baseFiles,
  mergeBaseFiles,
  policy,
}: Change): Promise<CapabilityFacts> {
  const facts: CapabilityFacts = { proven: 0, problems: [] };
  const touched = new Map<string, string[]>();
  for (const { path, status } of files) {
    const file = fileIn(CAPABILITIES_FOLDER, path);
    const name = file === undefined ? undefined : parseFileName(file)?.name;
    if (file === undefined || name === undefined) continue;
    touched.set(name, [...(touched.get(name) ?? []), file]);
    if (status === 'deleted') facts.problems.push(deleted(path));
  }
  // As it will be once merged: the base may have gained a report that this branch has never seen.
  const gained = baseFiles.paths.filter((path) => !mergeBaseFiles.entries.has(path) && !headFiles.entries.has(path));
  const read = (path: string): Promise<string | undefined> =>
    (headFiles.entries.has(path) ? headFiles : baseFiles).read(path);
  const library = new Library(treeShelf({ paths: [...headFiles.paths, ...gained], read }), policy);

  for (const [name, changed] of touched) {
    const capability = await library.get(name).catch((error: unknown) => {
      if (!(error instanceof ForgeError)) throw error;
      facts.problems.push({
        rule: 'done/capability-unproven',
        message: error.message,
        fix: error.fix,
        path: pathOf(changed[0] as string),
      });
    });
    if (capability === undefined) continue;
    const isNew = (file: string): boolean => !mergeBaseFiles.entries.has(pathOf(file)) && changed.includes(file);
    facts.problems.push(...decisionProblems(capability, isNew, library));
    for (const version of capability.versions) {
      const isInUse = version.state === 'trusted' || version.state === 'in-review';
      if (!isInUse && !(isNew(version.file) && (version.state === 'superseded' || version.state === 'candidate')))
        continue;
      const problems = await replay(capability, version);
      const path = pathOf(version.file);
      if (problems.length === 0) facts.proven += 1;
      else {
        const message = `The proofs of the capability ${labelOf(version)} do not hold.`;
        const fix = 'Run `forgegate capabilities drift`, which quarantines it, and submit a new version.';
        facts.problems.push({ rule: 'done/capability-unproven', message, fix, path, detail: problems.join('\n') });
      }
      if (problems.length === 0 && version.state === 'in-review') {
        const message = `The capability ${labelOf(version)} answers nothing until a person approves it.`;
        const fix = `An approver runs \`forgegate capabilities approve ${name} --reason TEXT\`.`;
        facts.problems.push({ rule: 'done/capability-in-review', message, fix, path });
      }
    }
  }
  return facts;
}

function deleted(path: string): Problem {
  return {
    rule: 'done/capability-history',
    message: `The change deletes ${path}. A capability's records are only added to: without one, a quarantined version could answer again.`,
    fix: 'Restore it, or waive this finding if it is meant to go.',
    path,
  };
}

function decisionProblems(
  { name, entries, ignored }: Capability,
  isNew: (file: string) => boolean,
  { rules }: Library,
): Problem[] {
  return entries.flatMap((entry): Problem[] => {
    if (entry.kind === 'version' || entry.kind === 'quarantine' || !isNew(entry.file)) return [];
    const [path, why] = [
      pathOf(entry.file),
      ignored.get(entry.id) ?? whyNoApprover(entry.signature.key, rules, { isNew: true }),
    ];
    if (why !== undefined) {
      const message = `The decision to ${entry.kind} for ${name}, in the name of ${entry.by}, does not count: ${why}.`;
      return [
        { rule: 'done/capability-unproven', message, fix: 'Delete that file, and have an approver decide.', path },
      ];
    }
    // With no approvers named, anyone's key can sign one, and it undoes what a reproduced failure did.
    if (entry.kind !== 'dismiss' || rules.capabilities.approvers.length > 0) return [];
    const message = `${entry.by} dismisses a quarantine or a rejection of ${name}: ${entry.reason}`;
    return [{ rule: 'done/capability-history', message, fix: 'If the report was wrong, waive this finding.', path }];
  });
}
