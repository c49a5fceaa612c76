import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { scriptedEngine } from '../../forge/agents/scripted.js';
import { TestBench } from '../../forge/facts/bench.js';
import { check } from '../../forge/gates/check.js';
import { findBase } from '../../forge/git/base.js';
import { switchBranch } from '../../forge/git/create.js';
import { type Commit, listCommits } from '../../forge/git/history.js';
import { Repository } from '../../forge/git/repository.js';
import { operatorKeyring } from '../../forge/ledger/keys.js';
import { ForgeError } from '../../forge/model/errors.js';
import { LOCAL_REPOSITORY } from '../../forge/model/repository.js';
import { shortId } from '../../forge/model/words.js';
import { runPipeline } from '../../forge/pipeline/run.js';
import type { RunResult } from '../../forge/pipeline/types.js';
import type { Paint } from '../../forge/report/paint.js';
import { progressText } from '../../forge/report/progress.js';
import { verdictText } from '../../forge/report/terminal.js';
import { hostRunner } from '../../forge/sandbox/host.js';
import { newSecret } from '../key-files.js';
import type { Terminal } from '../terminal.js';
import { createProject, emptyFolder, MAINTAINER } from './project.js';
import { readStory, type Story } from './story.js';
import { tamperedCopy } from './tamper.js';

export async function demoCommand(options: { dir?: string }, terminal: Terminal): Promise<number> {
  const { out, paint, env, signal } = terminal;
  const story = await readStory();
  const keyring = operatorKeyring(newSecret());
  const dir = options.dir
    ? await emptyFolder(options.dir, terminal.cwd)
    : await mkdtemp(join(tmpdir(), 'forgegate-demo-'));
  await createProject(dir, story, keyring);

  const { number, title, body } = story.issue;
  out(`Only the model's replies are scripted. The tools, tests, commits, signatures and gates are real.\n`);
  out(heading(`Issue ${number}: ${title}`, paint));
  const result = await runPipeline({
    task: { issue: number, title, body, requestedBy: MAINTAINER.name },
    remote: { url: dir },
    baseBranch: 'main',
    repository: LOCAL_REPOSITORY,
    keyring,
    engine: scriptedEngine(story.script),
    // Only bundled code runs here, so there is nothing for a sandbox to hold.
    runner: hostRunner(env),
    onEvent: (event) => out(progressText(event, paint)),
    signal,
  });
  if (result.outcome !== 'ready' || result.verdict === undefined) {
    throw new ForgeError(`The demo's run ended as ${result.outcome}. ${result.reason}`, `Its repository is in ${dir}.`);
  }
  await switchBranch(dir, result.branch);
  const refused = await showEvidence(dir, story, { ...result, verdict: result.verdict }, terminal);
  out(
    `\nThe untouched repository is in ${dir}, on ${result.branch}.\nThere, try \`git log -p\` and \`forgegate check\`.\n`,
  );
  return refused ? 0 : 1;
}

/** Returns whether the gates refused the tampered copy. */
async function showEvidence(
  dir: string,
  story: Story,
  { head, verdict }: RunResult & Required<Pick<RunResult, 'verdict'>>,
  terminal: Terminal,
): Promise<boolean> {
  const { out, paint, env, signal } = terminal;
  const repo = await Repository.open(dir);
  try {
    const base = (await findBase(repo, 'main')).commit;
    const commits = await listCommits(repo, base, head);
    out(heading('The commits', paint) + commits.map((commit) => commitLine(commit, paint)).join(''));
    out(heading('The verdict', paint) + verdictText(verdict, paint));

    const { path, from, to } = story.tamper;
    const copy = await tamperedCopy(repo, commits, story.tamper);
    out(heading('Now someone tampers with a copy', paint));
    out(`Inside the sealed commit "${copy.victim.subject}",\n${path} is changed from \`${from}\` to \`${to}\`.\n\n`);
    const bench = new TestBench(repo, { runner: hostRunner(env), onEvent: () => {}, signal });
    const second = await check(repo, bench, { base, head: copy.head, gates: ['done', 'attestation', 'provenance'] });
    out(verdictText({ ...second, evidence: { ...second.evidence, criteria: [] } }, paint));
    return second.verdict === 'fail';
  } finally {
    await repo.close();
  }
}

function heading(text: string, paint: Paint): string {
  return `\n${paint('bold', `== ${text}`)}\n\n`;
}

function commitLine({ id, author, subject }: Commit, paint: Paint): string {
  const coloured = subject
    .replace(/^RED/, paint('red', 'RED'))
    .replace(/^(GREEN|PASS)/, (word) => paint('green', word));
  return `${shortId(id)} ${author.name.padEnd(18)} ${coloured}\n`;
}
