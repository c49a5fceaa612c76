import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import fc from 'fast-check';
import { treeOf } from '../../test/support/trace.js';
import { decodeText } from '../model/encoding.js';
import { ForgeError } from '../model/errors.js';
import { readChecklist } from './checklist.js';
import { citedBy } from './claims.js';
import { readRequirements } from './formats.js';
import { findSpecFolders, type SpecFolder, toolOf } from './locations.js';
import { Register } from './register.js';
import { readToolSpec } from './tool-spec.js';

const idsIn = (markdown: string) => readRequirements(markdown).criteria.map(({ id }) => id);

async function specFrom(files: Record<string, string>) {
  const [folder] = findSpecFolders(Object.keys(files)).values();
  return readToolSpec(treeOf(files), folder as SpecFolder);
}

test.each([
  ['Kiro', '### Requirement 2\n#### Acceptance Criteria\n1. A\n   1. A detail\n2. B', ['2.1', '2.2']],
  ['Kiro in German', '### Anforderung 1: Anmelden\n**Kriterien:**\n1) A\n1) B', ['1.1', '1.2']],
  ['Kiro with a gap', '### 需求1\n#### 验收标准\n1. A\n3. B', ['1.1', '1.3']],
  ['Kiro in bullets', '### Requirement 1\n#### Criteria\n- A\n- B', ['1.1', '1.2']],
  ['Kiro with notes', '### Requirement 1\nNotes:\n1. A\n2. B\n#### Criteria\n1. It SHALL work', ['1.1']],
  ['Kiro beside stages', '## Stage 7\nHow:\n1. A\n2. B\n## Req 1\n1. It SHALL work', ['1.1']],
  ['Kiro in a numbered chapter', '## 2. Needs\n### Requisito 1\n#### Criterios\n1. A', ['1.1']],
  ["Kiro's bug fix", '### Expected\n2.1 WHEN a THEN b\n\n2.2 WHEN c THEN d', ['2.1', '2.2']],
  ['Spec Kit', '- **FR-001**: A\n- **FR-001a** B\n- **NFR-002**: C\n- ~~FR-003~~: D', ['FR-001', 'FR-001a']],
  ['Spec Kit with a trace list', '- FR-001: It MUST work\n## Trace\n- FR-001: US1', ['FR-001']],
  ['Spec Kit in a table', '| Id | Text |\n|--|--|\n| **FR-AUTH-01** | A |', ['FR-AUTH-01']],
  ['Spec Kit in Spanish', '### Historia 1 (P1)\n**Escenarios**:\n1. A\n## R\n- RF-001: B\n- CE-001: C', ['RF-001']],
  [
    'OpenSpec',
    '## REMOVED Requirements\n### Requirement: Old\n## ADDED Requirements\n### Requirement: New one\n#### Scenario: S',
    ['New one'],
  ],
  ['OpenSpec in Chinese', '## ADDED Requirements\n### 需求：登录\n#### 场景：成功', ['登录']],
  ['an example in a fence', '```\n### Requirement: No\n- FR-001: No\n```\n<!--\n- FR-002: No\n-->', []],
  ['a guide', '## Step 1\n1. Install\n2. Run', []],
])('reads %s', (_, markdown, ids) => expect(idsIn(markdown)).toEqual(ids));

test.each([
  ['_Requirements: 1.1, 2.2_', '1.1 2.2'],
  ['_Requirements: 1.2-1.3 (in part), 2.1_', '1.2 1.3 2.1'],
  ['_Requirements: 1.1–3_', '1.1 1.2 1.3'],
  ['_Requirements: Requirement 2_', '2.1 2.2'],
  ['_Requirements: 1.x and 2.1_', '1.1 1.2 1.3 2.1'],
  ['**Validates: Requirements 1.3**', '1.3'],
  ['**Validates**: Design Section 1.1, TR-1, 要件2', '2.1 2.2'],
  ['_Exigences : 1.1, 1.2_', '1.1 1.2'],
  ['_Depends: 1.1_', ''],
  ['Upgrade to 1.2, as requirements 1.2.3 and 1.25 say', ''],
])('a task of Kiro with %p cites %p', async (line, ids) => {
  const spec = await specFrom({
    '.kiro/specs/a/requirements.md': '## 要件 1\n### 基準\n1. A\n2. B\n3. C\n## 要件 2\n### 基準\n1. D\n2. E',
    '.kiro/specs/a/tasks.md': `- [x] 2. Parent\n  - [x] 2.1 Do it\n    - ${line}\n\n[x]: https://example.invalid`,
  });
  const cited = spec.boxes.map((box) => citedBy(box, spec).map(({ id }) => id));
  expect(cited.map((some) => some.join(' '))).toEqual(['', ids]);
});

test.each([
  ['(FR-001, 003)', 'FR-001 FR-003'],
  ['FR-002–FR-003', 'FR-002 FR-002a FR-003'],
  ['FR-1..002', 'FR-001 FR-002'],
  ['FR-001, 3 retries, NFR-002', 'FR-001'],
  ['[US1]', 'FR-003'],
  ['[US2]', 'FR-001'],
  ['[US2] FR-002', 'FR-002'],
  ['[US3]', ''],
])('a task of Spec Kit with %p cites %p', async (text, ids) => {
  const spec = await specFrom({
    'specs/001-a/spec.md':
      '### User Story 1\nNeeds FR-003.\n## All\n- FR-001: A, unlike FR-002 (US2)\n- FR-002: B\n- FR-002a: C\n- FR-003: D',
    'specs/001-a/tasks.md': `- [P] = parallel\n- [X] T001 ${text}`,
  });
  expect(spec.boxes.map((box) => citedBy(box, spec).map(({ id }) => id)).map((some) => some.join(' '))).toEqual([ids]);
});

test.each([
  ['quotes', '>'.repeat(5000), /nests more than/],
  ['lists', `${'- '.repeat(5000)}a`, /nests more than/],
  ['brackets', '['.repeat(60_000), /opening brackets/],
  ['lines', 'a\n'.repeat(60_000), /50,000 lines/],
  ['text', 'a'.repeat(1_000_001), /million characters/],
  ['UTF-16', Buffer.from('- AC-1: A', 'utf16le').toString(), /not UTF-8/],
])('refuses such %s', (_, markdown, cause) => {
  expect(() => readRequirements(markdown)).toThrow(ForgeError);
  expect(() => readRequirements(markdown)).toThrow(cause);
});

test.each(['[', '*a _', '![a]('])('thousands of %p hide no criterion', (piece) => {
  expect(idsIn(`${piece.repeat(3000)}\n\n- FR-001: A`)).toEqual(['FR-001']);
});

const SEEDED = { seed: 3, numRuns: 60 };

test('any spec reads the same however it is saved and typed', () => {
  const words = fc.array(fc.constantFrom('lock', '登录', 'été', '`a_b`', 'v1.2', 'SHALL'), { minLength: 1 });
  const formats = [
    (n: number, text: string) => [`AC-${n}`, `- AC-${n}: ${text}`],
    (n: number, text: string) => [`FR-00${n}`, `- **FR-00${n}**: ${text}`],
    (n: number, text: string) => [`${n}.1`, `### Requirement ${n}\n\n#### Criteria\n\n1. ${text}\n`],
    (n: number, text: string) => [`Name ${n}`, `### Requirement: Name ${n}\n${text}\n#### Scenario: S\n- WHEN a\n`],
  ];
  const edits = fc.subarray([
    (text: string) => text.replace(/^- /gm, '* ').replace(/^1\. /gm, '1) '),
    (text: string) => text.toLowerCase(),
    (text: string) => text.replaceAll(' ', '\u00A0'),
    (text: string) => text.replaceAll('\n', '\r\n'),
    (text: string) => `\uFEFF${text}`,
  ]);
  const savers = fc.constantFrom(
    (text: string) => Buffer.from(text),
    (text: string) => Buffer.from(text, 'utf16le'),
    (text: string) => Buffer.from(text, 'utf16le').swap16(),
  );
  fc.assert(
    fc.property(
      fc.constantFrom(...formats),
      fc.array(words, { minLength: 1 }),
      edits,
      savers,
      (format, all, edit, save) => {
        const items = all.map((some, index) => [...format(index + 1, some.join(' ')), some.join(' ')]);
        const saved = save(edit.reduce((text, apply) => apply(text), items.map(([, item]) => item).join('\n')));
        const read = readRequirements(decodeText(saved)).criteria.map(({ id, text }) => `${id} ${text}`.toLowerCase());
        expect(read).toEqual(items.map(([id, , text]) => `${id} ${text}`.toLowerCase()));
      },
    ),
    SEEDED,
  );
});

test('any jumble of Markdown is read, with every line number inside the file', () => {
  const pieces = ['\n', '\n\n', '  ', '- ', '1. ', '### ', '> ', '```', '**', '[x] ', '|', ':', '<!--', '-->'];
  const ids = ['AC-1', 'FR-002', 'Requirement', ' 1', '.2', '..', 'US1', ' SHALL ', 'REMOVED'];
  const jumble = fc.array(fc.constantFrom(...pieces, ...ids), { size: 'medium' }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(jumble, (markdown) => {
      const { notation, criteria } = readRequirements(markdown);
      const found = [...criteria, ...readChecklist(markdown, new Register(notation, criteria))];
      expect(found.filter(({ line }) => line < 1 || line > markdown.split('\n').length)).toEqual([]);
    }),
    { ...SEEDED, numRuns: 300 },
  );
});

test('a citation names the number that it spells, and no other', () => {
  const register = new Register({ kind: 'numbered', word: '' }, []);
  const part = fc.integer({ min: 1, max: 120 });
  fc.assert(
    fc.property(part, part, part, (a, b, c) => {
      expect(register.find(`Requirement ${a}.${b}. Uses v${c}.${a}`)).toEqual([{ key: `${a}.${b}` }]);
      expect(register.find(`Requirement ${a}.${b}.${c}`)).toEqual([]);
    }),
    SEEDED,
  );
});

interface Expected {
  ids: string[];
  tasksFile: string;
  checkboxes: number;
  checked: number;
  notCitedByTasks?: string[];
}

// Real specs are under their own licences, so they are kept outside the repository.
const samples = resolve('../shared/samples/specs');
if (existsSync(samples)) {
  const read = (path: string) => readFileSync(join(samples, path), 'utf8');
  const expected: Record<string, Expected> = JSON.parse(read('expected.json'));
  test.each(Object.entries(expected))('reads the real spec %s', async (path, { ids, tasksFile, ...tasks }) => {
    expect(readRequirements(read(path), toolOf(path)).criteria.map(({ id }) => id)).toEqual(ids);
    expect(idsIn(`\uFEFF${read(path).replace(/\r?\n/g, '\r\n')}`)).toEqual(ids);
    const spec = await specFrom({ [path]: read(path), [tasksFile]: read(tasksFile) });
    expect([spec.boxes.length, spec.boxes.filter(({ ticked }) => ticked).length]).toEqual([
      tasks.checkboxes,
      tasks.checked,
    ]);
    const cited = new Set(spec.boxes.flatMap((box) => citedBy(box, spec)).map(({ id }) => id));
    if (tasks.notCitedByTasks) expect(ids.filter((id) => !cited.has(id))).toEqual(tasks.notCitedByTasks);
  });
}
