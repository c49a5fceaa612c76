import { join } from 'node:path';
import { checkMutation, NO_HURRY } from '../../test/support/mutation.js';
import { describeWith } from '../../test/support/programs.js';
import { BUGGY_PROJECT, commit, git, repositoryWith, testFile } from '../../test/support/project.js';
import { tempDir } from '../../test/support/temp.js';
import { TestBench, type TestSetup } from '../facts/bench.js';
import { readChange } from '../facts/change.js';
import { runMutation } from '../facts/mutation/run.js';
import { readHeadSuite } from '../facts/suite.js';
import { chooseTestSetups } from '../facts/test-setups.js';
import { Repository } from '../git/repository.js';
import { hostRunner } from '../sandbox/host.js';
import { mutation } from './mutation.js';

describe('node:test', () => {
  const double = (body: string) => ({ 'src/double.js': `export function double(n) {\n${body}\n}\n` });

  test('in a change that a red test proves, survivors are notes', async () => {
    const dir = repositoryWith({ ...BUGGY_PROJECT, '.github/forge.yml': NO_HURRY });
    const head = commit(dir, double('if (n < 0) return -n;\nreturn n * 2;'));
    const repo = await Repository.open(dir);
    const bench = new TestBench(repo, { runner: hostRunner(process.env), onEvent: () => {} });
    const change = await readChange(repo, { base: git(dir, 'rev-parse', 'main'), head });
    const setup = (await chooseTestSetups(change)).base as TestSetup;
    const suite = await readHeadSuite(change, setup, await bench.test(head, setup));
    const { problems } = mutation(await runMutation(repo, bench, { change, suite, provenByReplay: true }));
    await repo.close();
    expect(problems).toMatchObject([{ rule: 'mutation/survived', line: 2 }]);
    expect(problems[0]?.detail).toContain('2 - if (n < 0) return -n;\n2 + if (n <= 0) return -n;');
  });

  test('a hang kills', async () => {
    const result = await checkMutation(BUGGY_PROJECT, double('let i = 0;\nwhile (i < n) i++;\nreturn i * 2;'));
    expect(result).toMatchObject({ status: 'pass', summary: expect.stringContaining('2 killed') });
  });

  test('a test that also fails with no mutant kills nothing', async () => {
    const tiring = testFile(
      `import fs from 'node:fs'; const runs = ${JSON.stringify(join(tempDir(), 'runs'))};`,
      "test('tires', () => { fs.appendFileSync(runs, '.'); assert.ok(fs.statSync(runs).size < 3); });",
    );
    const result = await checkMutation({ ...BUGGY_PROJECT, 'test/two.test.js': tiring }, double('return n * 2;'));
    expect(result.findings).toMatchObject([{ rule: 'mutation/unfinished', message: expect.stringContaining('flaky') }]);
  });

  test('running out of time is no pass', async () => {
    const base = { ...BUGGY_PROJECT, '.github/forge.yml': 'mutation: { seconds: 0.001 }' };
    const result = await checkMutation(base, double('return n * 2;'));
    expect(result).toMatchObject({ status: 'warn', found: ['unfinished src/double.js 1 statement: src/double.js:2'] });
  });

  test('follows a workspace link, and builds again for each mutant', async () => {
    const scripts = { test: 'node --test app/a.test.js', build: 'cp -r lib/src lib/dist' };
    const base = {
      'package.json': JSON.stringify({ type: 'module', workspaces: ['lib'], scripts }),
      'lib/package.json': JSON.stringify({ name: 'lib', version: '1.0.0', type: 'module', main: 'dist/double.js' }),
      'lib/src/double.js': BUGGY_PROJECT['src/double.js'],
      'app/a.test.js': BUGGY_PROJECT['test/two.test.js'].replace('../src/double.js', 'lib'),
    };
    const change = { 'lib/src/double.js': double('if (n < 0) return 0;\nreturn n * 2;')['src/double.js'] };
    expect((await checkMutation(base, change)).found).toEqual(['untested-change lib/src/double.js 2 - return 0;']);
  });
});

test('Jest, with types checked', async () => {
  const devDependencies = { jest: '29.7.0', 'ts-jest': '29.2.5', typescript: '5.6.3', '@types/jest': '29.5.14' };
  const base = {
    'package.json': JSON.stringify({ scripts: { test: 'jest' }, jest: { preset: 'ts-jest' }, devDependencies }),
    'tsconfig.json': '{"compilerOptions":{"strict":true,"noUnusedLocals":true,"esModuleInterop":true}}',
  };
  const { found } = await checkMutation(base, {
    'clamp.ts':
      'export function clamp(n: number): number {\n  const most = 9;\n  if (n > most) return most;\n  return n;\n}\n',
    'clamp.test.ts': "import { clamp } from './clamp';\ntest('caps', () => expect(clamp(10)).toBe(9));\n",
  });
  expect(found).toEqual(['untested-change clamp.ts 4 - return n;']);
});

describeWith(['python3'], 'pytest', () => {
  test('with an editable src layout', async () => {
    const base = {
      'pyproject.toml': '[build-system]\nrequires = ["setuptools"]\n[project]\nname = "calc"\nversion = "1"\n',
      'src/calc/__init__.py': '',
      'tests/test_old.py': 'import calc\ndef test_old(): assert calc\n',
    };
    const { found } = await checkMutation(base, {
      'src/calc/clamp.py': 'def clamp(n):\n    if n > 9:\n        return 9\n    return n\n',
      'src/calc/spare.py': 'def spare():\n    return 1\n',
      'tests/test_clamp.py': 'from calc.clamp import clamp\ndef test_keeps(): assert clamp(1) == 1\n',
    });
    expect(found).toEqual([
      'untested-change src/calc/clamp.py 3 - return 9',
      'untested-change src/calc/spare.py 2 - return 1',
    ]);
  });
});

describeWith(['go'], 'Go', () => {
  test('with a package that only another one tests', async () => {
    const goTest = (name: string, imports: string, wrong: string): string =>
      `package ${name}\nimport ("testing"; ${imports})\nfunc TestIt(t *testing.T) { if ${wrong} { t.Fail() } }\n`;
    const base = {
      'go.mod': 'module m\n\ngo 1.21\n',
      'app/app_test.go': goTest('app', '"m/calc"', 'calc.Clamp(-1) != 0'),
      'calc/calc.go': 'package calc\nfunc Clamp(n int) int { return max(n, 0) }\n',
    };
    const result = await checkMutation(base, {
      'calc/calc.go':
        'package calc\nfunc Clamp(n int) int {\nif n < 0 { n -= n }\nif n > 9 { return 9 }\nreturn n\n}\n',
      'calc/calc_test.go': goTest('calc', '', 'Clamp(1) != 1'),
    });
    expect(result.found).toEqual(['untested-change calc/calc.go 4 - return 9']);
    expect(result.summary).toContain('2 killed');
  });
});

describeWith(['cargo'], 'Cargo', () => {
  test('with tests in the source', async () => {
    const result = await checkMutation(
      {
        'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
        'src/lib.rs': '#[test] fn old() {}\n',
      },
      {
        'src/lib.rs': `#![deny(warnings)]
pub fn clamp(n: i32) -> i32 {
    if n > 9 { return 9; }
    n
}
pub fn parse(text: &str) -> Result<u8, ()> { text.parse().map_err(|_| ()) }
#[cfg(test)] mod tests { #[test] fn keeps() { assert_eq!(super::clamp(1), 1); assert!(super::parse("1").is_ok()); } }
`,
      },
    );
    expect(result.found).toEqual(['untested-change src/lib.rs 3 - return 9;']);
    expect(result.summary).toContain('2 killed');
  });
});

describeWith(['mvn'], 'Maven', () => {
  test('with a deletion that does not compile', async () => {
    const plugin = (name: string, version: string): string =>
      `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
    const junit = (name: string, body: string) => ({
      [`src/test/java/${name}.java`]: `import org.junit.jupiter.api.*;\nclass ${name} { @Test void works() { ${body} } }`,
    });
    const base = {
      'pom.xml': `<project><modelVersion>4.0.0</modelVersion><groupId>t</groupId><artifactId>a</artifactId><version>1</version>
        <properties><maven.compiler.release>11</maven.compiler.release></properties><dependencies><dependency>
        <groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.10.2</version></dependency></dependencies>
        <build><plugins>${plugin('compiler', '3.13.0')}${plugin('surefire', '3.2.5')}</plugins></build></project>`,
      ...junit('OldTest', ''),
    };
    const result = await checkMutation(base, {
      'src/main/java/Box.java':
        'class Box {\nfinal int size;\nBox(int n) { size = n; }\nint twice() { return size * 2; }\n}\n',
      ...junit('BoxTest', 'Assertions.assertEquals(1, new Box(1).size);'),
    });
    expect(result.found).toEqual(['untested-change src/main/java/Box.java 4 - return size * 2;\n4 + return 0;']);
    expect(result.summary).toContain('1 killed');
  });
});
