import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { splitChange, taskFrom, writeTask } from '../../forge/eval/from-commit.js';
import { Labs } from '../../forge/eval/lab.js';
import { validateTask } from '../../forge/eval/validate.js';
import { findBase } from '../../forge/git/base.js';
import { type Commit, firstParents, readCommit, resolveCommit } from '../../forge/git/history.js';
import { Repository } from '../../forge/git/repository.js';
import { ForgeError } from '../../forge/model/errors.js';
import { plural } from '../../forge/model/words.js';
import { plainText } from '../../forge/report/escape.js';
import { terminalLine } from '../../forge/report/terminal.js';
import { originAddress } from '../../github/issues.js';
import { fetchMergedPull } from '../../github/merged-pulls.js';
import { readCheckout } from '../checkout.js';
import { printJson, type Terminal } from '../terminal.js';
import { chooseRunner } from './choose.js';
import { fromCommit, fromPull, idOf, parentOf, pullOf, type Sourced } from './landed.js';
import { validationText } from './validate.js';

/** For each task that `--last` asks for, so many commits with tests may be tried and so many more looked at. */
const TRIES_PER_TASK = 3;
const COMMITS_PER_TASK = 50;

interface AddOptions {
  tasks: string;
  pr?: number[];
  commit?: string[];
  last?: number;
  base?: string;
  sandbox: boolean;
  json?: boolean;
}

interface Added {
  task: string;
  /** `kept`: it was there already. */
  status: 'added' | 'kept' | 'skipped';
  text?: Sourced['text'];
  problem?: string;
}

interface Workshop {
  repo: Repository;
  labs: Labs;
  folder: string;
  terminal: Terminal;
  pull(number: number): Promise<Sourced>;
}

export async function addCommand(options: AddOptions, terminal: Terminal): Promise<number> {
  const { pr = [], commit = [], last } = options;
  if (pr.length + commit.length === 0 && last === undefined)
    throw new ForgeError('Nothing was named to make a task from.', 'Give --last 20, --pr NUMBER or --commit REF.');
  const runner = await chooseRunner(options, terminal, []);
  const repo = await Repository.open(terminal.cwd);
  const labs = new Labs({ runner, signal: terminal.signal, onEvent: () => undefined });
  try {
    const { origin, user } = await readCheckout(repo, {});
    const pull = async (number: number): Promise<Sourced> => {
      const address = originAddress(origin, terminal.env, { flag: '--pr', otherwise: 'use --commit' });
      return fromPull(repo, number, await fetchMergedPull({ ...address, number, requestedBy: user }));
    };
    const shop = { repo, labs, folder: resolve(terminal.cwd, options.tasks), terminal, pull };
    const named: Sourced[] = [];
    for (const number of pr) named.push(await pull(number));
    for (const ref of commit) named.push(await describe(shop, await requireCommit(repo, ref)));

    const results: Added[] = [];
    for (const landed of named) results.push(await addTask(shop, landed));
    const lacksNamed = results.some(({ status }) => status === 'skipped');
    if (last !== undefined) results.push(...(await addLatest(shop, last, options.base)));
    if (options.json) printJson(terminal, { version: 1, tasks: results });
    else terminal.out(closingText(results, options.tasks));
    return lacksNamed || results.every(({ status }) => status === 'skipped') ? 1 : 0;
  } finally {
    await labs.close();
    await repo.close();
  }
}

async function requireCommit(repo: Repository, ref: string): Promise<Commit> {
  const id = await resolveCommit(repo, ref);
  if (id !== undefined) return readCommit(repo, id);
  throw new ForgeError(`"${ref}" is no commit of this repository.`, 'Check its spelling, or fetch it first.');
}

/** GitHub is asked only with a token, since a few dozen requests would use up what it allows without one. */
async function describe({ repo, terminal, pull }: Workshop, commit: Commit): Promise<Sourced> {
  const number = pullOf(commit);
  if (number === undefined || !(terminal.env.GITHUB_TOKEN || terminal.env.GH_TOKEN)) return fromCommit(repo, commit);
  const landed = await pull(number).catch((error: unknown) => {
    if (!(error instanceof ForgeError)) throw error;
    terminal.err(`Taking the commit's message for #${number}. ${terminalLine(error.message)}\n`);
  });
  // A subject may name a pull request of another repository, as in a fork.
  return landed?.after === commit.id ? landed : fromCommit(repo, commit);
}

async function addLatest(shop: Workshop, wanted: number, base: string | undefined): Promise<Added[]> {
  const { repo } = shop;
  const results: Added[] = [];
  for (const commit of await firstParents(repo, (await findBase(repo, base)).commit, wanted * COMMITS_PER_TASK)) {
    const made = results.filter(({ status }) => status !== 'skipped').length;
    const before = await parentOf(repo, commit).catch(() => undefined);
    if (made === wanted || results.length === wanted * TRIES_PER_TASK || before === undefined) break;
    if (existsSync(join(shop.folder, idOf(commit)))) results.push({ task: idOf(commit), status: 'kept' });
    else if (typeof (await splitChange(repo, { before, after: commit.id })) !== 'string')
      results.push(await addTask(shop, await describe(shop, commit)));
  }
  return results;
}

/** Only a task that proves valid is written, and none is ever written over: its issue may have been edited. */
async function addTask({ repo, labs, folder, terminal }: Workshop, landed: Sourced): Promise<Added> {
  const { id, text } = landed;
  if (existsSync(join(folder, id))) return { task: id, status: 'kept' };
  const patches = await splitChange(repo, landed);
  if (typeof patches === 'string') {
    terminal.err(`${terminal.paint('red', 'invalid')}  ${id}  ${patches}\n`);
    return { task: id, status: 'skipped', problem: patches };
  }
  const task = taskFrom(landed, patches, repo.workTree as string, folder);
  const validation = await validateTask(labs, task);
  terminal.err(validationText(validation, id.length, terminal.paint));
  if (validation.status !== 'valid') return { task: id, status: 'skipped', problem: validation.problem };
  await writeTask(task);
  return { task: id, status: 'added', text };
}

function closingText(results: readonly Added[], folder: string): string {
  const count = (wanted: Added['status']): number => results.filter(({ status }) => status === wanted).length;
  const lines = [
    `Added ${plural(count('added'), 'task')} to ${folder}; ${count('kept')} there already, ${count('skipped')} skipped.`,
    results.length === 0 &&
      'None of the latest commits changes both tests and source. Raise --last, or name a --commit.',
    count('added') > 0 &&
      'Read each issue.md: it must name what the hidden tests call, and must not give the solution away.',
    results.some(({ text }) => text === 'commit message') &&
      'Some have only a commit message for their text. With GITHUB_TOKEN, a pull request or its issue gives it.',
    count('added') + count('kept') > 0 && `Then: forgegate eval --tasks ${folder}`,
  ];
  return `\n${plainText(lines.filter(Boolean).join('\n'))}\n`;
}
