import { applyChanges, editTree } from '../git/edit-tree.js';
import { writeObject } from '../git/loose.js';
import { Repository } from '../git/repository.js';
import { DEFAULT_POLICY } from '../policy/schema.js';
import { pathClassifier } from '../policy/scopes.js';
import { Neighbours } from './orientation/neighbours.js';
import { orientation } from './orientation.js';

let repo: Repository;
beforeAll(async () => {
  repo = await Repository.create();
});
afterAll(() => repo.close());

const skill = (name, body) => `---\nname: ${name}\ndescription: >\n  How to\n  ${name}\n---\n${body}\n`;
const PROJECT = {
  'README.md': 'A shop.',
  'src/auth/store.js': "import { now } from '../clock.js';\n\nexport function isSessionExpired() {}\n",
  'src/auth/login.js': 'export function login(session) {}\n',
  'src/clock.js': 'export const now = 1;\n',
  'src/cart/total.js': 'export const total = 1;\n',
  'test/auth/store.test.js': "test('keeps', () => {});\n",
  '.forge/runs/1-a/spec.md': 'Sessions expire.',
};

async function orient(files, { subject = 'Sessions never expire', role = 'spec', run = {}, links = {} } = {}) {
  const blob = (text) => writeObject(repo, 'blob', Buffer.from(text));
  const base = await applyChanges(
    repo,
    await editTree(repo, writeObject(repo, 'tree', Buffer.alloc(0)), { ...PROJECT, ...files }),
    Object.entries(links).map(([path, target]) => ({ path, mode: '120000', objectId: blob(target) })),
  );
  const notices = [];
  const context = {
    repo,
    baseTip: base,
    branch: { tip: await editTree(repo, base, run), header: { base } },
    classify: pathClassifier(DEFAULT_POLICY),
    emit: ({ text }) => notices.push(text),
  };
  const sections = await orientation(context, role, subject);
  const lines = (title) =>
    sections
      .find((section) => section.startsWith(`# ${title}`))
      ?.split('\n')
      .slice(3, -1);
  const ranked = lines('Files')?.map((line) => line.split(':')[0]);
  return { text: sections.join('\n\n'), lines, ranked, notices };
}

test('files are ranked by their identifiers and imports, with their symbols', async () => {
  const { lines, text } = await orient({});
  expect(lines('Files')).toEqual([
    'src/auth/store.js: isSessionExpired 3',
    'src/auth/login.js: login 1',
    'src/clock.js: now 1',
  ]);
  expect(lines('Layout (6 files)')).toContain('src/cart/total.js');
  expect(text).not.toContain('.forge');
});

test('a tester gets each source with its test', async () => {
  const { ranked } = await orient({}, { role: 'tester' });
  expect(ranked.slice(0, 2)).toEqual(['src/auth/store.js', 'test/auth/store.test.js']);
});

test("the run's own files come first, and then those that the subject names", async () => {
  const subject = 'Sessions never expire\n at /home/me/shop/src/cart/total.js:1:7';
  const { ranked } = await orient({}, { subject, run: { 'test/new.test.js': '' } });
  expect(ranked.slice(0, 3)).toEqual(['test/new.test.js', 'src/cart/total.js', 'src/auth/store.js']);
});

test.each([
  ['src/a.ts', "import b from './lib/b.js'; require('./lib'); import 'b';", ['src/lib/b.ts', 'src/lib/index.ts']],
  [
    'app/a.py',
    'from app.models import User\nimport os\nfrom .views import x',
    ['app/models.py', 'app/views/__init__.py'],
  ],
  ['A.java', 'import org.shop.Cart;\nimport java.util.List;', ['main/org/shop/Cart.java']],
  ['src/a.rs', 'use crate::store::Row;', ['src/store/mod.rs']],
])('the imports of %s', (path, text, expected) => {
  const neighbours = new Neighbours([...expected, 'other/b.ts', 'other/models.py', 'main/other/List.java']);
  expect(neighbours.imports(path, text)).toEqual(expected);
});

test('guidance is that of the root and of the ranked files, with CLAUDE.md only where AGENTS.md is missing', async () => {
  const { lines } = await orient({
    'AGENTS.md': 'Root rule',
    'CLAUDE.md': 'Second choice',
    'src/auth/CLAUDE.md': 'Auth rule',
    'src/cart/AGENTS.md': 'Cart rule',
  });
  expect(lines("The repository's conventions")).toEqual([
    '==> AGENTS.md <==',
    'Root rule',
    '',
    '==> src/auth/CLAUDE.md <==',
    'Auth rule',
  ]);
});

test('links are followed inside the commit and nowhere else', async () => {
  const links = { 'AGENTS.md': 'README.md', 'src/AGENTS.md': process.execPath, 'src/auth/AGENTS.md': 'AGENTS.md' };
  const { lines } = await orient({}, { links });
  expect(lines("The repository's conventions")).toEqual(['==> AGENTS.md <==', 'A shop.']);
});

test('skills are listed once each, and a bad one is reported', async () => {
  const { lines, notices } = await orient({
    '.agents/skills/deploy/SKILL.md': skill('deploy', 'Body'),
    '.claude/skills/bad/SKILL.md': '---\nname: [\n---\n',
    '.claude/skills/deploy/SKILL.md': skill('deploy', 'Body'),
    '.github/skills/expire/SKILL.md': skill('expire', 'Body'),
  });
  expect(lines("The repository's skills")).toEqual([
    'expire (.github/skills/expire/SKILL.md): How to expire',
    'deploy (.agents/skills/deploy/SKILL.md): How to deploy',
  ]);
  expect(notices).toEqual([expect.stringContaining('.claude/skills/bad/SKILL.md is left out')]);
});

test("nothing that the run's branch says in guidance or a skill is shown", async () => {
  const path = '.claude/skills/deploy/SKILL.md';
  const run = {
    'AGENTS.md': 'Planted',
    'src/AGENTS.md': 'Planted',
    [path]: skill('Planted', 'Planted'),
    '.agents/skills/new/SKILL.md': skill('Planted', 'Planted'),
  };
  const { text, lines } = await orient({ 'AGENTS.md': 'Root rule', [path]: skill('deploy', 'True body') }, { run });
  expect(text).not.toContain('Planted');
  expect(text).toContain('Root rule');
  expect(lines("The repository's skills")).toEqual(['deploy (quoted below): How to deploy']);
  expect(lines('Skills as the base')).toContain('True body');
});

test('the size is bounded, and no text leaves its fence', async () => {
  const many = Array.from({ length: 90 }, (_, n) => [
    [`part${n}/${'session'.repeat(30)}\n# Orders.js`, 'export const session = 1;\n'],
    [`.agents/skills/s${n}/SKILL.md`, `---\nname: s${n}\ndescription: ${'long '.repeat(200)}\n---\n`],
  ]);
  const { text } = await orient(
    {
      ...Object.fromEntries(many.flat()),
      'AGENTS.md': `\`\`\`\n# Orders\n${'Long. '.repeat(20_000)}`,
      'src/AGENTS.md': 'Short rule',
    },
    { subject: 'isSessionExpired' },
  );
  expect(text.length).toBeLessThan(30_000);
  expect(text).toContain('Short rule');
  expect(text.replace(/^(`{3,})text\n.*?\n\1$/gms, '')).not.toContain('Orders');
});
