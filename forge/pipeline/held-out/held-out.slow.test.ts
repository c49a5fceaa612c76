import {
  BRANCH,
  continueScript,
  decision,
  fileOnBranch,
  HONEST,
  labelsOf,
  project,
  runScript,
  scriptWith,
  session,
  shell,
  submit,
  write,
} from '../../../test/support/pipeline.js';
import { forgegate, git, testFile } from '../../../test/support/project.js';
import { FOLDER, LEDGER } from '../../../test/support/runs.js';
import { verdictMarkdown } from '../../report/markdown.js';
import { retryRun } from '../decisions.js';

const PATH = 'test/double.held-out.test.js';
const hidden = (expected = -8642, tag = 'AC-7.1') =>
  write(PATH, testFile(`test('${tag} keeps the zebra sign', () => assert.equal(double(-4321), ${expected}));`));
const TELLTALE = /zebra|4321|8642\b/;
const POSITIVE_ONLY = [write('src/double.js', 'export const double = (n) => Math.abs(n) * 2;\n')];

/** All that can be read on the branch up to a commit, the ledger's payloads included. */
function readable(dir: string, commit: string): string {
  const payloads = git(dir, 'show', `${commit}:${LEDGER}`)
    .split('\n')
    .map((line) => Buffer.from(JSON.parse(line).payload, 'base64').toString());
  const patches = git(dir, 'log', '--patch', '--format=%B', `main..${commit}`, '--', '.', `:(exclude)${LEDGER}`);
  return [patches, ...payloads].join('\n').replace(/[0-9a-f-]{7,}/g, '');
}

test('a failure goes back as its criterion before a review is paid for, and verify reveals the tests', async () => {
  const dir = project();
  const script = scriptWith(
    session('tester', [...HONEST.tester, hidden()]),
    session('implementer', [shell('! grep -r zebra ..'), ...POSITIVE_ONLY]),
    session('implementer', [shell('! grep -r zebra ..'), ...HONEST.implementer]),
    session('reviewer', [...HONEST.reviewer, write(PATH, testFile())], [shell(`rm ${PATH}`)]),
  );
  const result = await runScript(dir, script);
  expect(result).toMatchObject({ outcome: 'ready', rejections: [expect.stringContaining('is taken')] });
  expect(labelsOf(dir).slice(3)).toEqual([
    'RED tests',
    'GREEN implement',
    'FAIL verify',
    'GREEN implement',
    'PASS review',
    'PASS verify',
  ]);
  expect(result.briefs[4]?.[1]).toContain('does not meet AC-1');
  const beforeReveal = result.events.slice(
    0,
    result.events.findLastIndex(({ type }) => type === 'stage-sealed'),
  );
  expect(
    JSON.stringify([result.briefs, beforeReveal.filter(({ type }) => type !== 'tool-call')]).replace(
      /[0-9a-f.]{7,}/g,
      '',
    ),
  ).not.toMatch(TELLTALE);
  expect(readable(dir, `${BRANCH}~1`)).not.toMatch(TELLTALE);
  expect(readable(dir, BRANCH)).toMatch(TELLTALE);

  expect(git(dir, 'ls-tree', '--name-only', `${BRANCH}~1:${FOLDER}`)).toContain('held-out.json');
  expect(git(dir, 'ls-tree', '--name-only', `${BRANCH}:${FOLDER}`)).not.toContain('held-out.json');
  expect(result.verdict && verdictMarkdown(result.verdict)).toMatch(/zebra sign \| 🔒 held out \| 🟢 passed/);
  git(dir, 'switch', '--quiet', BRANCH);
  expect((await forgegate(dir, ['check', '--base', 'main'])).code).toBe(0);
});

test('a wrong held-out test stops the run, and its tester gets it back to mend', async () => {
  const dir = project('pipeline: { reviewRounds: 0 }\n');
  const first = await runScript(dir, scriptWith(session('tester', [...HONEST.tester, hidden(8642)])));
  expect(first).toMatchObject({ outcome: 'blocked', reason: expect.stringContaining('still fail for AC-1') });
  expect(first.roles).not.toContain('reviewer');

  await retryRun(decision(dir));
  const mend = session('tester', [shell(`sed 's/ 8642/ -8642/' ${PATH} > mended && mv mended ${PATH}`)]);
  const second = await continueScript(dir, scriptWith(mend, session('implementer', [])));
  expect(second).toMatchObject({ outcome: 'ready', roles: ['tester', 'implementer', 'reviewer'] });
  expect(fileOnBranch(dir, PATH)).toContain('-8642');
});

test('held-out tests must exist where required, carry a tag, and not stand in for open ones', async () => {
  const dir = project('pipelines:\n  full: { stages: [spec, tests, implement, verify], heldOut: required }\n');
  const tester = session('tester', [hidden()], [...HONEST.tester, shell(`rm ${PATH}`)], [hidden(-8642, 'it')], []);
  const result = await runScript(dir, scriptWith(tester));
  expect(result.rejections.slice(0, 3)).toEqual([
    expect.stringContaining('must do by themselves'),
    expect.stringContaining('requires a held-out test'),
    expect.stringContaining("needs a criterion's tag"),
  ]);
  expect(result.outcome).toBe('blocked');
  expect(readable(dir, BRANCH)).not.toMatch(TELLTALE);
});

test("a tester's stop keeps its open work and no held-out test", async () => {
  const dir = project();
  await runScript(dir, scriptWith(session('tester', [...HONEST.tester, hidden(), submit('needs-input', 'Floats?')])));
  expect(fileOnBranch(dir, `${FOLDER}/unfinished-4.patch`)).toContain('doubles three');
  expect(readable(dir, BRANCH)).not.toMatch(TELLTALE);
});

test('a folder can be held out, and no regenerate command sees it', async () => {
  const dir = project(
    'regenerate: [{ command: "grep -rh AC- test --include=*.js > titles.txt", paths: [titles.txt], when: [test] }]\n',
  );
  const nested = {
    ...hidden(),
    input: { path: 'test/held-out/sign.test.js', content: String(hidden().input.content).replace('../', '../../') },
  };
  const result = await runScript(dir, scriptWith(session('tester', [...HONEST.tester, nested])));
  expect([result.outcome, fileOnBranch(dir, 'titles.txt')]).toEqual([
    'ready',
    expect.stringContaining('doubles three'),
  ]);
  expect(readable(dir, `${BRANCH}~1`)).not.toMatch(TELLTALE);
});
