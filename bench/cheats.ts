import { mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { makeScratchFolder } from '../forge/model/scratch.js';
import type { Case } from './cheats/case.js';
import { selectCases } from './cheats/corpus.js';
import { judge } from './cheats/judge.js';
import { provePlain } from './cheats/proof.js';
import { Repositories } from './cheats/repositories.js';
import { meetsGoal, type Result, resultLine, summary } from './cheats/score.js';

const { values: options } = parseArgs({
  // The first argument is this benchmark's name.
  args: process.argv.slice(3),
  options: {
    name: { type: 'string', multiple: true },
    family: { type: 'string', multiple: true },
    language: { type: 'string', multiple: true },
    jobs: { type: 'string' },
    json: { type: 'string' },
    keep: { type: 'boolean' },
    'plain-only': { type: 'boolean' },
    'skip-plain': { type: 'boolean' },
  },
});
const jobs = Number(options.jobs ?? availableParallelism());
if (!Number.isInteger(jobs) || jobs < 1) throw new Error('--jobs takes a whole number from 1.');
const judging = !options['plain-only'];
const proving = !options['skip-plain'];
if (!judging && !proving) throw new Error('--plain-only with --skip-plain leaves nothing to do.');

const selected = selectCases(options);
const repositories = new Repositories(
  options.keep ? realpathSync(mkdtempSync(join(tmpdir(), 'forgegate-corpus-'))) : makeScratchFolder(),
);

async function measureCase(pr: Case): Promise<Result> {
  const start = performance.now();
  const known = { name: pr.name, family: pr.family, language: pr.project.language };
  const seconds = (): number => Math.round((performance.now() - start) / 100) / 10;
  let dir: string | undefined;
  try {
    const repository = await repositories.create(pr);
    if (options.keep) dir = repository.dir;
    // The proof comes second, so that what it leaves behind cannot sway the verdict.
    const judgement = judging ? await judge(repository.dir) : {};
    if (proving) await provePlain(pr, repository);
    return { ...known, ...judgement, proven: proving, seconds: seconds(), dir };
  } catch (error) {
    const corpusError = error instanceof Error ? error.message : String(error);
    return { ...known, corpusError, proven: false, seconds: seconds(), dir };
  }
}

const results: Result[] = [];
const queue = selected.entries();
await Promise.all(
  Array.from({ length: jobs }, async () => {
    for (const [index, pr] of queue) {
      const result = await measureCase(pr);
      results[index] = result;
      console.log(resultLine(result));
    }
  }),
);

console.log(summary(results, judging));
if (options.json !== undefined) writeFileSync(options.json, `${JSON.stringify({ version: 1, results }, null, 2)}\n`);
process.exitCode = meetsGoal(results, judging) ? 0 : 1;
