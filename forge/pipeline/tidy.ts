import { editTree } from '../git/edit-tree.js';
import { ForgeError } from '../model/errors.js';
import { parseRunFile, runFile } from '../model/run-folder.js';
import { regeneratorOf } from '../policy/regenerated.js';
import { POLICY_PATH } from '../policy/schema.js';
import { tidyFiles } from '../testrun/tidy.js';
import type { StageContext } from './context.js';
import { Desk, type Draft, draftOf, makeDraft } from './desk.js';

/**
 * Formats and lints a draft's files, since no later role may touch them. It happens in a clean copy: the role's
 * own folder may hold anything.
 */
export async function tidyDraft(context: StageContext, draft: Draft): Promise<{ draft: Draft; complaint?: string }> {
  // A regenerated file stays byte for byte what its command writes.
  const paths = draft.writes
    .filter(({ path, status }) => status !== 'deleted' && regeneratorOf(context.policy, path) === undefined)
    .map(({ path }) => path);
  if (context.tidy.steps.length === 0 || paths.length === 0) return { draft };
  const desk = await openDraft(context, draft);
  if (typeof desk === 'string') return { draft, complaint: desk };
  try {
    const { checkout, install } = desk.prepared;
    const complaint = await tidyFiles(context.tidy, paths, checkout, install, context.bench.context);
    const formatted = await desk.changesTo(paths);
    return {
      draft: formatted.length === 0 ? draft : await makeDraft(context, [...draft.writes, ...formatted]),
      complaint,
    };
  } finally {
    await desk.close();
  }
}

/** A copy of a draft, or why it does not install. A role that broke a manifest or the build can mend it. */
export async function openDraft(context: StageContext, draft: Draft): Promise<Desk | string> {
  try {
    return await Desk.open(context, draft.commit);
  } catch (error) {
    if (!(error instanceof ForgeError) || draft.writes.every(({ path }) => parseRunFile(path))) throw error;
    return error.message.trim();
  }
}

/** The run's tree with one Markdown file that the controller wrote. */
export async function withOwnRecord(context: StageContext, file: string, markdown: string): Promise<string> {
  const { repo, branch } = context;
  const path = runFile(branch.header.run.name, file);
  // These files quote other people's text, which a linter's style rules cannot be applied to.
  const tree = await editTree(repo, branch.tip, {
    [path]: context.redact(`<!-- markdownlint-disable -->\n\n${markdown}`),
  });
  const { draft, complaint } = await tidyDraft(context, await draftOf(repo, branch.tip, tree));
  if (complaint === undefined) return draft.tree;
  throw new ForgeError(
    context.redact(`The repository's formatter or linter refuses ${path}. ${complaint}\n`),
    `Have it ignore .forge/, or set \`pipeline.format\` and \`pipeline.lint\` in ${POLICY_PATH}.`,
  );
}
