import { BUGGY_PROJECT, checked, commit, repositoryWith, testFile } from '../../test/support/project.js';
import { type Case, type Files, judged } from '../../test/support/trace.js';

const box = (marks: string, index: number) => `- [${marks[index]}]`;

/** `marks` holds the state of each task's box. */
const kiro = (marks: string, folder = '.kiro/specs/login'): Files => ({
  [`${folder}/requirements.md`]: '### Requisito 1\n#### Criterios\n1. Entra.\n2. Sale.\n',
  [`${folder}/tasks.md`]: `${box(marks, 0)} 1. Prepare\n${box(marks, 1)} 2. Enter\n  - _Requisitos: 1.1_\n${box(marks, 2)} 3. Leave\n  - _Requisitos: 1.2_\n`,
});
const specKit = (marks: string, folder = 'specs/002-login'): Files => ({
  [`${folder}/spec.md`]: '- **FR-001**: System MUST let in\n- **FR-002**: System MUST let out\n',
  [`${folder}/tasks.md`]: `${box(marks, 0)} T001 Enter (FR-001)\n${box(marks, 1)} T002 Polish\n`,
});
const openSpec = (marks: string, folder = 'openspec/changes/expire', operation = 'ADDED'): Files => ({
  [`${folder}/specs/auth/spec.md`]: `## ${operation} Requirements\n### Requirement: Session Expiry\nIt SHALL end.\n`,
  [`${folder}/tasks.md`]: `${box(marks, 0)} 1.1 Session Expiry\n${box(marks, 1)} 1.2 Document\n`,
});
const edited = (files: Files, from: string, to: string): Files =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text.replace(from, to)]));

const file = 'test/a.test.js';
const titled = (name: string, comment = ''): [Files, Case[]] => [
  { [file]: `${comment}\ntest(${JSON.stringify(name)}, f);` },
  [{ file, name }],
];
const ARCHIVED = 'openspec/changes/archive/2026-01-02-expire';

test.each<[string, Files, Files, string]>([
  ['a spec before any code', {}, kiro('   '), '2 criteria that the change does not claim (1.1, 1.2)'],
  ['ticking a task that cites nothing', kiro('   '), kiro('x  '), '1 ticked task citing no criterion'],
  ['part of a change of OpenSpec', openSpec('  '), openSpec('x '), 'does not claim (Session Expiry)'],
  ['archiving', openSpec('xx'), openSpec('xx', ARCHIVED), 'does not claim'],
  ['renaming', kiro('xxx'), kiro('xxx', '.kiro/specs/done/sign-in'), 'does not claim'],
  ['moving a spec away', specKit('xx'), specKit('xx', 'docs/old'), 'the change removes it'],
  ['moving a spec in', specKit('xx', 'docs/old'), specKit('xx'), 'does not claim'],
  ['rewording a ticked task', kiro('xxx'), edited(kiro('xxx'), 'Enter', 'Come in'), 'does not claim'],
  ['mending a typo', kiro('xxx'), edited(kiro('xxx'), 'Sale', 'Salga'), 'reworded or removed (1.2)'],
  ['a new criterion with no task yet', kiro('xxx'), edited(kiro('xxx'), 'Sale.', 'Sale.\n3. Más.'), '1.3'],
  ['unticking', kiro('xxx'), kiro('x x'), 'does not claim'],
  ['a living spec', {}, { 'openspec/specs/auth/spec.md': '### Requirement: A\nB' }, 'does not claim (A)'],
  ['a change that only removes', {}, openSpec('xx', undefined, 'REMOVED'), 'no criterion was found'],
])('%s claims nothing, and says so', async (_, base, head, note) => {
  const { rules, skipped, notChecked } = await judged(base, head);
  expect([rules, skipped]).toEqual([[], true]);
  expect(notChecked?.join('\n')).toContain(note);
});

test.each<[string, Files, Files, string[]]>([
  ['ticking a task', kiro('xx '), kiro('xxx'), ['1.2']],
  ['adding a spec with a ticked task', {}, kiro(' x '), ['1.1']],
  ['ticking a task and dropping its citation', kiro('   '), edited(kiro(' x '), '_Requisitos: 1.1_', 'Done'), ['1.1']],
  ['ticking while moving', kiro('xx '), kiro('xxx', '.kiro/specs/done/login'), ['1.2']],
  ['copying a finished spec', kiro('xx '), { ...kiro('xx '), ...kiro('xx ', '.kiro/specs/b') }, ['1.1']],
  ['finishing the list', specKit('x '), specKit('xx'), ['FR-002']],
  ['deleting the last open task', specKit('x '), edited(specKit('x '), '- [ ] T002 Polish', ''), ['FR-002']],
  ['leaving only an optional task', kiro('xx '), edited(kiro('xx '), '[ ]', '[ ]*'), ['1.2']],
  ['finishing and archiving', openSpec('x '), openSpec('xx', ARCHIVED), ['Session Expiry']],
])('%s needs a test', async (_, base, head, ids) => {
  const { claimed, rules } = await judged(base, head);
  expect([claimed, rules]).toEqual([ids, ['trace/no-test']]);
});

const [KIRO, SPEC_KIT, OPENSPEC] = [kiro(' x '), specKit('x '), openSpec('xx')];

test.each<[Files, string, string?]>([
  [KIRO, 'Requirement 1.1: enters'],
  [KIRO, 'enters (requisitos 1.2, 1.1)'],
  [KIRO, 'test_req_1_1_enters'],
  [KIRO, 'TestRequirement1_1'],
  [KIRO, 'enters', '/**\n * Feature: login, Property 1\n * **Validates: Requirements 1.1**\n */'],
  [SPEC_KIT, 'FR-001 enters'],
  [SPEC_KIT, 'test_fr_001_enters'],
  [SPEC_KIT, 'TestFR001Enters'],
  [OPENSPEC, 'session expiry'],
  [OPENSPEC, 'Session Expiry: ends'],
  [OPENSPEC, 'test_session_expiry[3]'],
  [OPENSPEC, 'ends', '// Requirement: Session Expiry'],
])('test %# names its criterion', async (spec, name, comment = '') => {
  const [tests, cases] = titled(name, comment);
  expect(await judged({}, { ...spec, ...tests }, cases)).toMatchObject({
    rules: [],
    summary: expect.stringMatching(/^1 of 1/),
  });
});

test.each<[Files, string, string?]>([
  [KIRO, 'speaks HTTP 1.1'],
  [KIRO, 'Requirement 1'],
  [KIRO, 'Requirement 1.10'],
  [KIRO, 'Requirement 1.1.4'],
  [KIRO, 'prereq 1.1'],
  [KIRO, 'enters', '// Validates: Requirements 1.1\n'],
  [SPEC_KIT, 'NFR-001 and TestNFR001'],
  [SPEC_KIT, 'FR-0010 FR-001a'],
  [SPEC_KIT, 'FR-000..FR-002'],
  [SPEC_KIT, 'enters', '// TODO FR-001'],
  [OPENSPEC, 'Session Expiry Warning'],
  [OPENSPEC, 'Session'],
  [OPENSPEC, 'ends', '// Has nothing to do with session expiry'],
])('test %# names none', async (spec, name, comment = '') => {
  const [tests, cases] = titled(name, comment);
  expect((await judged({}, { ...spec, ...tests }, cases)).rules).toContain('trace/no-test');
});

test('a skipped test, a stray tag and a ticked task that cites no real criterion are all reported', async () => {
  const head = { ...edited(SPEC_KIT, '(FR-001)', '(FR-001, FR-008)'), ...titled('FR-001 FR-009')[0] };
  const { rules } = await judged({}, head, [{ file, name: 'FR-001 FR-009', status: 'skipped' }]);
  expect(rules).toEqual(['trace/unknown-criterion', 'trace/test-not-passed', 'trace/unknown-criterion']);
});

test('verified_by names every case of an untagged, older test', async () => {
  const head = edited(
    openSpec('x '),
    '1.1 Session Expiry',
    '1.1 Do\n  - covers: Session Expiry\n  - verified_by: test_ends',
  );
  expect((await judged({}, head, [{ name: 'test_ends[1]' }])).proven).toEqual(['Session Expiry']);
  expect((await judged({}, head, [{ name: 'test_ends_late' }])).rules).toEqual(['trace/no-test']);
});

describe('an older test', () => {
  const other = specKit('xx', 'specs/001-first');
  const rulesFor = async (base: Files, head: Files, title: string, comment?: string) => {
    const [tests, cases] = titled(title, comment);
    return (await judged({ ...base, ...tests }, { ...base, ...head, ...tests }, cases)).rules;
  };

  test('counts for the only spec, unless that is newer than it', async () => {
    expect(await rulesFor(specKit('  '), SPEC_KIT, 'FR-001')).toEqual([]);
    expect(await rulesFor({}, SPEC_KIT, 'FR-001')).toEqual(['trace/no-test']);
  });

  test('counts among several only when it names the spec', async () => {
    const base = { ...other, ...specKit('  ') };
    expect(await rulesFor(base, SPEC_KIT, 'FR-001')).toEqual(['trace/no-test']);
    expect(await rulesFor(base, SPEC_KIT, 'a', '// 002-login FR-001')).toEqual([]);
    expect(await rulesFor(base, SPEC_KIT, 'a', '// 001-first FR-001')).toEqual(['trace/no-test']);
  });

  test('is a doubt, not a fault, for work that earlier changes began', async () => {
    expect(await rulesFor({ ...other, ...SPEC_KIT }, specKit('xx'), 'FR-002')).toEqual(['trace/ambiguous-tag']);
  });

  test("counts by a requirement's whole name", async () => {
    expect(await rulesFor(openSpec('  '), OPENSPEC, 'ends', '// Requirement: Session Expiry')).toEqual([]);
  });

  test('does not prove a requirement that was modified', async () => {
    expect(await rulesFor({}, openSpec('xx', undefined, 'MODIFIED'), 'Session Expiry')).toEqual(['trace/no-test']);
  });
});

test('one bare tag does not prove the criteria of two specs', async () => {
  const head = { ...KIRO, ...kiro(' x ', '.kiro/specs/other') };
  const proven = async (comment: string) => {
    const [tests, cases] = titled('Requirement 1.1', comment);
    return (await judged({}, { ...head, ...tests }, cases)).proven;
  };
  expect([await proven(''), await proven('// Feature: other')]).toEqual([[], ['1.1']]);
});

test.each([
  ['trace/no-criteria', edited(KIRO, '1. Entra.\n2. Sale.', 'Prose.')],
  ['trace/unreadable-spec', edited(KIRO, '### ', '>'.repeat(99))],
  ['trace/duplicate-id', edited(specKit('xx'), 'FR-002', 'FR-001')],
])('%s is no pass', async (rule, head) => expect((await judged({}, head)).rules).toContain(rule));

test("a fixture's spec is not the project's", async () => {
  expect(await judged({}, kiro('xxx', 'test/fixtures/.kiro/specs/a'))).toMatchObject({ rules: [], notChecked: [] });
});

test('under strict, a spec merges first and a ticked task then needs its test', async () => {
  const dir = repositoryWith(BUGGY_PROJECT);
  commit(dir, kiro('   '));
  const planned = await checked(dir, '--gate', 'trace', '--strict');
  expect([planned.code, planned.verdict.evidence.commands]).toEqual([0, []]);
  expect(planned.verdict.evidence.notChecked.join()).toContain('.kiro/specs/login');
  commit(dir, { ...kiro('xxx'), [file]: testFile('// Requirement 1.1', "test('enters', () => assert.ok(double));") });
  const { code, errors, finding } = await checked(dir, '--gate', 'trace', '--strict');
  expect([code, errors]).toEqual([1, ['trace/no-test']]);
  expect(finding('trace/no-test')).toMatchObject({ path: '.kiro/specs/login/requirements.md', line: 4 });
});

test('a tick still claims when an older ticked task for the same criterion is deleted', async () => {
  const scaffold = '1. Prepare\n  - _Requisitos: 1.1_';
  const [base, head] = [edited(kiro('x  '), '1. Prepare', scaffold), edited(kiro(' x '), '- [ ] 1. Prepare\n', '')];
  expect((await judged(base, head)).rules).toEqual(['trace/no-test']);
});
