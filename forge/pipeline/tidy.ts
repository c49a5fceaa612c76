import { editTree } from '../git/edit-tree.js';
import { ForgeError } from '../model/errors.js';
import { runFile } from '../model/run-folder.js';
import { POLICY_PATH } from '../policy/schema.js';
import { tidyFiles } from '../testrun/tidy.js';
import type { StageContext } from './context.js';
import { Desk, type Draft, draftOf, makeDraft } from './desk.js';

/**
 * Formats and lints a draft's files, since no later role may touch them. It happens in a clean copy: the role's
 * own folder may hold anything.
 */
export async function tidyDraft(context: StageContext, draft: Draft): Promise<{ draft: Draft; complaint?: string }> {
  const paths = draft.writes.filter(({ status }) => status !== 'deleted').map(({ path }) => path);
  if (context.tidy.steps.length === 0 || paths.length === 0) return { draft };
  const desk = await Desk.open(context, draft.commit);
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
