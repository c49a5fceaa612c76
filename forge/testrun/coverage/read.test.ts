import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from '../../../test/support/temp.js';
import { packageFile } from '../../model/assets.js';
import { collectCoverage } from './collect.js';
import { readCoverage } from './read.js';

const SAMPLES = join(packageFile('.'), '../shared/samples/coverage');
const expected: Record<string, object> = existsSync(SAMPLES)
  ? JSON.parse(readFileSync(join(SAMPLES, 'expected.json'), 'utf8'))
  : {};

for (const [name, counts] of Object.entries(expected)) {
  test(`${name} reads right, with a BOM and CRLF too`, () => {
    const text = readFileSync(join(SAMPLES, name), 'utf8');
    const { files } = readCoverage(text);
    const lines = [...files.values()].flatMap((file) => [...file.values()]);
    expect(counts).toMatchObject({
      files: files.size,
      lines: lines.length,
      linesCovered: lines.filter(Boolean).length,
    });
    expect(readCoverage(`\uFEFF${text.replace(/\r?\n/g, '\r\n')}`).files).toEqual(files);
  });
}

test.each([
  '',
  'hello',
  'SF:a.js\nDA:1,1\n',
  'SF:a.js\nDA:x,1\nend_of_record',
  'mode: set\na.go:1.1,2',
  'mode: set\na.go:1.1,999999999.1 1 1',
  '<report/>',
  '<coverage>',
])('%p is refused', (text) => expect(() => readCoverage(text)).toThrow(/report/));

test("each format's paths are found in the tree, reports are merged, and files elsewhere are dropped", () => {
  const elsewhere = tempDir({ 'a.js': '' });
  const dir = tempDir({
    'web/src/a.js': '',
    'web/out/1.cov': `SF:src/a.js\nDA:1,0\nDA:2,1\nend_of_record\nSF:${elsewhere}/a.js\nDA:1,1\nend_of_record\n`,
    '2.cov': 'SF:./web/src/a.js\nDA:1,1\nDA:2,0\nend_of_record\n',
    'api/pkg/b.go': '',
    'api/3.cov': 'mode: set\nexample.invalid/api/v2/pkg/b.go:3.1,4.2 1 0\n',
    'lib/c.py': '',
    '4.cov':
      '<coverage><sources><source>lib</source></sources><packages><package><classes><class filename="c.py"><lines><line number="5" hits="2"/></lines></class></classes></package></packages></coverage>',
  });
  const coverage = collectCoverage('**/*.cov', { root: dir, dir }) as Map<string, Map<number, boolean>>;
  expect(Object.fromEntries([...coverage].map(([path, lines]) => [path, Object.fromEntries(lines)]))).toEqual({
    'web/src/a.js': { 1: true, 2: true },
    'api/pkg/b.go': { 3: false, 4: false },
    'lib/c.py': { 5: true },
  });
});

test('a name that fits a file in two source folders is refused, not guessed', () => {
  const classes = '<packages><package><classes><class filename="util.py"/></classes></package></packages>';
  const dir = tempDir({
    'a/util.py': '',
    'b/util.py': '',
    'c.xml': `<coverage><sources><source>a</source><source>b</source></sources>${classes}</coverage>`,
  });
  expect(collectCoverage('c.xml', { root: dir, dir })).toContain('could be a/util.py or b/util.py');
});
