import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { TestBench } from '../forge/facts/bench.js';
import type { Range } from '../forge/facts/change.js';
import { check } from '../forge/gates/check.js';
import { findBase, requireHead } from '../forge/git/base.js';
import { currentBranch, writeScratchCommit } from '../forge/git/history.js';
import { Repository } from '../forge/git/repository.js';
import { mergeHeads, snapshotWorkTree } from '../forge/git/snapshot.js';
import { treeOf } from '../forge/git/trees.js';
import { asForgeError, describeError, ForgeError } from '../forge/model/errors.js';
import { type CheckEvent, withoutRepeats } from '../forge/model/events.js';
import type { GateName } from '../forge/model/rules.js';
import { EXIT_CODES, errorVerdict, type Verdict } from '../forge/model/verdict.js';
import { listSome } from '../forge/model/words.js';
import { findingsOf } from '../forge/report/headline.js';
import { progressText } from '../forge/report/progress.js';
import { verdictSarif } from '../forge/report/sarif.js';
import { verdictText } from '../forge/report/terminal.js';
import { hostRunner } from '../forge/sandbox/host.js';
import { printJson, type Terminal } from './terminal.js';

interface CheckOptions {
  base?: string;
  head?: boolean;
  strict?: boolean;
  gate?: GateName[];
  waive?: string[];
  json?: boolean;
  sarif?: string;
}

export async function checkCommand(options: CheckOptions, terminal: Terminal): Promise<number> {
  // An earlier run's file must not be left to speak for one that could not decide.
  const verdict = await checkFolder(options, terminal).catch(async (error: unknown) => {
    await writeSarif(errorVerdict(asForgeError(error), options.strict === true), options, terminal);
    throw error;
  });
  await writeSarif(verdict, options, terminal);
  const findings = findingsOf(verdict);
  for (const id of options.waive ?? []) {
    const finding = findings.find((candidate) => candidate.id === id);
    if (finding === undefined)
      terminal.err(`No finding has the id ${id}. A waiver lapses when what it was about changes.\n`);
    else if (finding.waivedBy === undefined) terminal.err(`${id} is ${finding.rule}, which cannot be waived.\n`);
  }
  if (options.json) printJson(terminal, verdict);
  else if (verdict.error !== undefined && findings.length === 0)
    throw new ForgeError(verdict.error.message, verdict.error.fix);
  else terminal.out(verdictText(verdict, terminal.paint));
  return EXIT_CODES[verdict.verdict];
}

async function writeSarif(verdict: Verdict, { sarif }: CheckOptions, { cwd }: Terminal): Promise<void> {
  if (sarif === undefined) return;
  await writeFile(resolve(cwd, sarif), `${JSON.stringify(verdictSarif(verdict), null, 2)}\n`).catch(
    (error: unknown) => {
      throw new ForgeError(
        `Could not write ${sarif} (${describeError(error)}).`,
        'Give --sarif a file in a folder that exists.',
      );
    },
  );
}

async function checkFolder(options: CheckOptions, terminal: Terminal): Promise<Verdict> {
  const repo = await Repository.open(terminal.cwd);
  try {
    const commit = await requireHead(repo);
    const base = await findBase(repo, options.base);
    const { nested, ...head } = options.head ? { head: commit, nested: [] } : await workingTree(repo, commit);
    // The heading waits for the first command, so that an error in the set-up is the only thing printed.
    let heading = `Checking ${head.headIs === undefined ? 'HEAD' : 'the working tree'} against ${base.name}\n`;
    const onEvent = withoutRepeats((event: CheckEvent) => {
      terminal.err(heading + progressText(event, terminal.paint));
      heading = '';
    });
    const bench = new TestBench(
      repo,
      { runner: hostRunner(terminal.env), onEvent, signal: terminal.signal },
      repo.workTree,
    );
    const branch = await currentBranch(repo);
    const verdict = await check(repo, bench, {
      base: base.commit,
      ...head,
      branch,
      defaultBranch: branch === 'master' ? branch : 'main',
      strict: options.strict,
      gates: options.gate,
      waivers: options.waive?.map((id) => ({ id, by: '--waive' })),
    });
    if (nested.length > 0)
      verdict.evidence.notChecked.unshift(`Other git repositories inside this one: ${listSome(nested)}.`);
    if (heading === '') terminal.err('\n');
    return verdict;
  } finally {
    await repo.close();
  }
}

async function workingTree(repo: Repository, commit: string): Promise<Omit<Range, 'base'> & { nested: string[] }> {
  const { tree, nested } = await snapshotWorkTree(repo, repo.workTree as string, { filters: true });
  // In the middle of a merge, what the other side brings is not this change's doing.
  const merging = await mergeHeads(repo);
  if (merging.length === 0 && tree === (await treeOf(repo, commit))) return { head: commit, nested };
  return { head: await writeScratchCommit(repo, tree, [commit, ...merging]), headIs: 'uncommitted', nested };
}
