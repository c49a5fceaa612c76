import { editTree } from '../git/edit-tree.js';
import { type FileChange, listChanges, writeCommit } from '../git/history.js';
import type { Repository } from '../git/repository.js';
import { readBlob, readFileAt, SUBMODULE_MODE } from '../git/trees.js';
import type { RepositoryId } from '../model/repository.js';
import type { Identity } from '../model/roles.js';
import { LEDGER_FILE, runFile } from '../model/run-folder.js';
import { type Link, openEnvelope, sha256Hex, signStatement } from './envelope.js';
import type { Keyring } from './keys.js';
import { LINK_VERSION, PREDICATE_TYPE, STATEMENT_TYPE, type Statement, type Step } from './statement.js';

/** What every link of one run shares. */
export interface RunHeader {
  repository: RepositoryId;
  run: { id: string; name: string };
  pipeline: string;
  base: string;
}

export interface Sealing {
  header: RunHeader;
  keyring: Keyring;
  previous: Link | undefined;
  parent: string;
  /** The step's result. Whatever it holds at the ledger's path is replaced. */
  tree: string;
  step: Step;
  author: Identity;
  message: string;
}

/** Makes one step one commit: its files, and one more line in the ledger. */
export async function sealStep(repo: Repository, sealing: Sealing): Promise<{ commit: string; link: Link }> {
  const { header, previous, parent, step } = sealing;
  const path = runFile(header.run.name, LEDGER_FILE);
  const tree = await editTree(repo, sealing.tree, { [path]: null });
  const written = await subjectsOf(repo, await listChanges(repo, parent, tree));
  const signer = sealing.keyring.signer(step.role);
  const line = signStatement(
    {
      _type: STATEMENT_TYPE,
      // A statement needs a subject, and a decision writes no file.
      subject: written.length > 0 ? written : [{ name: '.', digest: { gitTree: tree } }],
      predicateType: PREDICATE_TYPE,
      predicate: {
        ...step,
        ...header,
        version: LINK_VERSION,
        position: (previous?.predicate.position ?? 0) + 1,
        previous: previous?.digest ?? null,
        tree,
        signer: signer.publicKey,
        time: new Date().toISOString(),
      },
    },
    signer,
  );
  const ledger = `${(await readFileAt(repo, parent, path)) ?? ''}${line}\n`;
  const commit = await writeCommit(repo, {
    tree: await editTree(repo, tree, { [path]: ledger }),
    parents: [parent],
    message: sealing.message,
    author: sealing.author,
  });
  return { commit, link: openEnvelope(line) as Link };
}

/** The sha256 of each blob that these changes write. */
export function subjectsOf(repo: Repository, changes: readonly FileChange[]): Promise<Statement['subject']> {
  const blobs = changes.filter(({ status, mode }) => status !== 'deleted' && mode !== SUBMODULE_MODE);
  return Promise.all(
    blobs.map(async ({ path, objectId }) => ({
      name: path,
      digest: { sha256: sha256Hex(await readBlob(repo, objectId)) },
    })),
  );
}
