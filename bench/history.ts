import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command, Option } from 'commander';
import { GATE_NAMES, type GateName } from '../forge/model/rules.js';
import { parsePolicy } from '../forge/policy/load.js';
import { positive } from './arguments.js';
import { type Clone, listCommits, readClone } from './history/clone.js';
import type { Outcome } from './history/outcome.js';
import { progressLine, summarise } from './history/summary.js';
import { walk } from './history/walk.js';

interface Options {
  commits: number;
  jobs: number;
  only?: string[];
  gate?: GateName[];
  policy?: string;
  json?: string;
  cold?: boolean;
  confirm?: boolean;
}

const program = new Command('npm run bench -- history')
  .argument('<clone...>', 'the path of a clone, bare or not; PATH:N takes N commits of that one')
  .option('--commits <N>', 'how many first-parent commits to take from each', positive, 30)
  .option('--jobs <N>', 'how many repositories to walk at once', positive, 1)
  .option('--only <sha...>', 'of those commits, only these')
  .addOption(new Option('--gate <name...>', 'run only these gates').choices(GATE_NAMES))
  .option('--policy <file>', 'judge every commit by this policy')
  .option('--json <file>', 'write every result there, after each commit')
  .option('--cold', 'offer no install to reuse')
  .option('--confirm', "run the project's own tests on every commit")
  .parse(process.argv.slice(3), { from: 'user' });
const options = program.opts<Options>();

// npm runs scripts from the package's root, and paths are meant from where it was called.
const given = (path: string): string => resolve(process.env.INIT_CWD ?? '.', path);
const policy = options.policy === undefined ? undefined : readFileSync(given(options.policy), 'utf8');
parsePolicy(policy, options.policy);

const queue: { clone: Clone; commits: string[] }[] = [];
for (const argument of program.args) {
  const [, path = argument, count] = /^(.+):([1-9]\d*)$/.exec(argument) ?? [];
  const clone = await readClone(given(path));
  const commits = (await listCommits(clone, Number(count ?? options.commits))).filter(
    (commit) => options.only?.some((prefix) => commit.startsWith(prefix)) ?? true,
  );
  if (commits.length > 0) queue.push({ clone, commits });
}
const unmatched = options.only?.filter(
  (prefix) => !queue.some(({ commits }) => commits.some((commit) => commit.startsWith(prefix))),
);
if (unmatched?.length) program.error(`Not among the commits that are walked: ${unmatched.join(', ')}.`);
if (queue.length === 0) program.error('No commit has a parent to be judged against.');

const repositories = queue.map(({ clone: { name, head }, commits }) => ({ name, head, commits: commits.length }));
const outcomes: Outcome[] = [];

function record(outcome: Outcome): void {
  outcomes.push(outcome);
  console.error(progressLine(outcome));
  if (options.json === undefined) return;
  // By a rename, so that an interrupt never leaves half a file.
  const path = given(options.json);
  writeFileSync(`${path}.part`, `${JSON.stringify({ options, repositories, outcomes }, null, 2)}\n`);
  renameSync(`${path}.part`, path);
}

async function work(): Promise<void> {
  for (let next = queue.shift(); next !== undefined; next = queue.shift()) {
    for await (const outcome of walk(next.clone, next.commits, { ...options, policy })) record(outcome);
  }
}

for (const signal of ['SIGINT', 'SIGTERM']) {
  process.once(signal, () => {
    console.log(`\nInterrupted.\n${summarise(outcomes)}`);
    process.exit(130);
  });
}
await Promise.all(Array.from({ length: options.jobs }, work));
console.log(summarise(outcomes));
