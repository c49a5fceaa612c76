import { readTree } from '../../syntax/code.js';
import { type Mutant, mutantsOf, type SourceFile } from './mutants.js';
import { findNewStatements, type Revision } from './novelty.js';
import { listStatements, namesDeclared } from './statements.js';

export interface FileRevision extends Revision {
  file: SourceFile;
  /** False when some of its new text could not be parsed. */
  complete: boolean;
}

const MAX_CHARACTERS = 500_000;

/** `old` is empty for a new file, and `file.text` for a deleted one. `undefined` for a file that is too large. */
export async function readRevision(
  file: SourceFile,
  old: string,
  changedLines: ReadonlySet<number>,
): Promise<FileRevision | undefined> {
  if (Math.max(old.length, file.text.length) > MAX_CHARACTERS) return undefined;
  const [before, after] = [await readTree(file.path, old), await readTree(file.path, file.text)];
  if (before === undefined || after === undefined) return undefined;
  return {
    file,
    complete: after.complete,
    before: listStatements(before.root, file.language),
    after: listStatements(after.root, file.language),
    changedLines,
    declared: namesDeclared(after.root, changedLines),
  };
}

/** They are compared all together, since code moves between files. */
export function mutantsOfRevisions(revisions: readonly FileRevision[]): Mutant[] {
  const written = findNewStatements(revisions);
  return revisions.flatMap(({ file, after, changedLines }) =>
    mutantsOf(file, after, (statement) => written.has(statement), changedLines),
  );
}
