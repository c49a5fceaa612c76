import { Command } from 'commander';
import { listChanges } from '../forge/git/history.js';
import { Repository } from '../forge/git/repository.js';
import { readFiles } from '../forge/git/trees.js';
import { shortId } from '../forge/model/words.js';
import { Library } from '../forge/pipeline/orientation/library.js';
import { rankFiles } from '../forge/pipeline/orientation/rank.js';
import { DEFAULT_POLICY } from '../forge/policy/schema.js';
import { pathClassifier } from '../forge/policy/scopes.js';
import { grammarOf } from '../forge/syntax/parser.js';
import { positive } from './arguments.js';

const MOST_SOURCES = 3;
/** What a brief held before files were ranked. */
const PLAIN_LISTING = 150;

const command = new Command('npm run bench -- context')
  .argument('<clones...>', 'clones with their history; their files need not be checked out')
  .option('--commits <N>', 'how many commits of each are asked about', positive, 200)
  .parse(process.argv.slice(3), { from: 'user' });
const wanted = command.opts<{ commits: number }>().commits;
const classify = pathClassifier(DEFAULT_POLICY);

async function measure(dir: string): Promise<string> {
  const repo = await Repository.open(dir);
  const log = await repo.git(['log', '-z', '--no-merges', '--min-parents=1', '--format=%H %P%n%B', `-${wanted * 20}`]);
  const hits = [0, 0, 0, 0, 0];
  let asked = 0;
  for (const entry of log.split('\0')) {
    const [, id, parent, message = ''] = /^(\w+) (\w+)\n(.*)$/s.exec(entry) ?? [];
    if (id === undefined || parent === undefined || asked === wanted) continue;
    const changed = (await listChanges(repo, parent, id))
      .filter(({ path, status }) => status === 'modified' && grammarOf(path) && classify(path) === 'source')
      .map(({ path }) => path);
    if (changed.length === 0 || changed.length > MOST_SOURCES) continue;
    const files = await readFiles(repo, parent);
    const subject = message.replace(/^[\w-]+-by:.*$/gim, '');
    const ranked = await rankFiles(Library.of(repo), { files, classify, subject }, 20);
    const shallow = files.paths.toSorted((a, b) => a.split('/').length - b.split('/').length);
    const lists = [
      ranked.slice(0, 1),
      ranked.slice(0, 10),
      ranked,
      shallow.slice(0, 10),
      shallow.slice(0, PLAIN_LISTING),
    ];
    for (const [at, list] of lists.entries())
      hits[at] = (hits[at] as number) + Number(changed.some((path) => list.includes(path)));
    asked += 1;
  }
  const head = await repo.git(['rev-parse', 'HEAD']);
  const { paths } = await readFiles(repo, head);
  await repo.close();
  const shares = hits.map((count) => (asked === 0 ? 'none asked' : `${Math.round((100 * count) / asked)}%`));
  return `| ${[dir.split('/').findLast(Boolean), shortId(head), paths.length, asked, ...shares].join(' | ')} |`;
}

console.log('| Repository | At | Files | Commits | First | Top 10 | Top 20 | Shallow first, 10 | Shallow first, 150 |');
console.log(`|${' --- |'.repeat(9)}`);
for (const dir of command.args) console.log(await measure(dir));
