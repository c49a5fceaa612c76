import { realpath, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { FileChange } from '../git/history.js';
import { readBlob, readFiles, SUBMODULE_MODE } from '../git/trees.js';
import type { Role } from '../model/roles.js';
import { lastLines } from '../model/words.js';
import { isLockfile } from '../policy/path-kinds.js';
import { whyDenied } from '../policy/path-rules.js';
import type { Regenerator } from '../policy/path-settings.js';
import { isOutputOf, isTriggered, whyNotRegenerated } from '../policy/regenerated.js';
import { redactValues } from '../sandbox/secrets.js';
import { INSTALL_ENV } from '../testrun/dependencies/managers.js';
import { type Project, readProject } from '../testrun/project.js';
import { compile } from '../testrun/scripts/compile.js';
import { execute } from '../testrun/scripts/execute.js';
import type { StageContext } from './context.js';
import { Desk, type Draft, makeDraft } from './desk.js';
import { whyUnlisted } from './scope.js';
import { openDraft } from './tidy.js';

export interface Regenerated {
  draft: Draft;
  /** With any of these, `draft` is the one that was given. */
  objections: string[];
}

/** The last success, so that what `run_tests` showed is what gets sealed, and is not made twice. */
const latest = new WeakMap<StageContext, { key: string; draft: Draft }>();

/** What a role wrote by hand, with the output of each command that this calls for, in the policy's order. */
export async function regenerateDraft(context: StageContext, role: Role, written: Draft): Promise<Regenerated> {
  const key = `${context.branch.tip} ${role} ${written.tree}`;
  const known = latest.get(context);
  if (known?.key === key) return { draft: known.draft, objections: [] };
  let draft = written;
  let relocked = false;
  for (const regenerator of context.policy.regenerate) {
    if (!isTriggered(regenerator, role, draft.writes)) continue;
    // A changed manifest does not install until its lockfile has been made, so until then the last step's install serves.
    const desk: Desk | string = relocked
      ? await openDraft(context, draft)
      : await Desk.open(context, context.branch.tip);
    const made: FileChange[] | string =
      typeof desk === 'string' ? desk : await runOn(context, regenerator, draft, desk).finally(() => desk.close());
    if (typeof made === 'string') return { draft: written, objections: [made] };
    const refusals = await Promise.all(made.map((change) => refuseOutput(context, role, change)));
    const objections = refusals.flatMap((refusal) =>
      refusal === undefined
        ? []
        : [`Your change makes \`${regenerator.command}\` write a file that cannot be taken: ${refusal}.`],
    );
    if (objections.length > 0) return { draft: written, objections };
    draft = await makeDraft(context, [...draft.writes, ...made]);
    relocked ||= made.some(({ path }) => isLockfile(path));
  }
  latest.set(context, { key, draft });
  return { draft, objections: [] };
}

/** The named paths that the command changed, or why it failed. The role's own folder may hold anything, so is not used. */
async function runOn(
  context: StageContext,
  regenerator: Regenerator,
  draft: Draft,
  desk: Desk,
): Promise<FileChange[] | string> {
  const { repo, baseTip, policy, bench } = context;
  const { checkout, install } = desk.prepared;
  const toolkit = install.toolkits?.['.'];
  // The base's package scripts, since a role may have been given package.json.
  const project = await readProject(await readFiles(repo, baseTip));
  const program = await compile(regenerator.command, project, 'installing');
  const installs = program.display !== (await compile(regenerator.command, project)).display;
  if (installs && install.readable.length > 0) await removeBorrowedInstall(project, checkout.dir);
  await desk.keepOnly(draft.writes);
  const { exitCode, timedOut, output } = await execute(
    program,
    {
      purpose: 'regenerate',
      checkout,
      readable: install.readable,
      env: { ...INSTALL_ENV, ...toolkit?.env },
      pathPrefix: toolkit?.pathPrefix,
      network: regenerator.network,
      timeoutMs: policy.test.timeoutMinutes * 60_000,
    },
    bench.context,
  );
  if (exitCode === 0) return (await desk.changes()).filter(({ path }) => isOutputOf(regenerator, policy, path));
  return context.redact(
    `\`${regenerator.command}\`, which regenerates ${regenerator.paths.join(', ')}, ${timedOut ? 'ran out of time' : 'failed'} on your files` +
      `${regenerator.network ? '' : ' (it has no network)'}. Mend the cause, or submit \`blocked\` if it is not yours:\n${lastLines(output)}`,
  );
}

/** A package manager would write through its links into the user's own install, or record them in the lockfile. */
async function removeBorrowedInstall({ packages }: Project, root: string): Promise<void> {
  for (const folder of packages.map(({ dir }) => join(root, dir))) {
    if ((await realpath(folder).catch(() => undefined)) === folder)
      await rm(join(folder, 'node_modules'), { recursive: true, force: true });
  }
}

async function refuseOutput(context: StageContext, role: Role, change: FileChange): Promise<string | undefined> {
  const { path, mode, status, objectId } = change;
  if (mode === SUBMODULE_MODE) return `${path} is a submodule`;
  const text = status === 'deleted' ? '' : (await readBlob(context.repo, objectId)).toString();
  if (redactValues(text, context.request.secrets ?? []) !== text) return `${path} holds one of the operator's secrets`;
  return whyDenied(context.policy, role, path) ?? whyNotRegenerated(context, path) ?? whyUnlisted(context, path);
}
