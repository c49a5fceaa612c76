import { describeWith } from '../../test/support/programs.js';
import { judgeChange } from '../../test/support/stacks.js';

interface Stack {
  programs: string[];
  /** A project whose function `name` has this body, with a test for each pair of input and expected value. */
  project(name: string, body: string, cases: number[][]): Record<string, string>;
}

const STACKS: Record<string, Stack> = {
  'pytest with an editable install': {
    programs: ['python3'],
    project: (name, body, cases) => ({
      'pyproject.toml': '[project]\nname = "calc"\nversion = "1.0"\n',
      'src/calc/__init__.py': `def ${name}(n):\n    return ${body}\n`,
      'tests/test_calc.py': `from calc import ${name}\n${cases.map(([n, m]) => `\ndef test_${n}():\n    assert ${name}(${n}) == ${m}\n`).join('')}`,
    }),
  },
  Go: {
    programs: ['go'],
    project: (name, body, cases) => ({
      'go.mod': 'module example.invalid/calc\n\ngo 1.21\n',
      'calc.go': `package calc\n\nfunc ${name}(n int) int { return ${body} }\n`,
      'calc_test.go': `package calc\n\nimport "testing"\n${cases.map(([n, m]) => `\nfunc Test${n}(t *testing.T) {\n\tif ${name}(${n}) != ${m} {\n\t\tt.Fail()\n\t}\n}\n`).join('')}`,
    }),
  },
  'Cargo with its tests in the source': {
    programs: ['cargo'],
    project: (name, body, cases) => ({
      'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
      'src/lib.rs': `pub fn ${name}(n: i32) -> i32 { ${body} }\n\n#[cfg(test)]\nmod tests {\n    use super::${name};\n${cases.map(([n, m]) => `    #[test]\n    fn of_${n}() { assert_eq!(${name}(${n}), ${m}); }\n`).join('')}}\n`,
    }),
  },
  Maven: {
    programs: ['mvn'],
    project: (name, body, cases) => ({
      'pom.xml': `<project><modelVersion>4.0.0</modelVersion><groupId>test</groupId><artifactId>calc</artifactId><version>1</version>
        <properties><maven.compiler.release>11</maven.compiler.release></properties>
        <dependencies><dependency><groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.10.2</version><scope>test</scope></dependency></dependencies>
        <build><plugins><plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
        <plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin></plugins></build></project>`,
      'src/main/java/p/Calc.java': `package p;\nclass Calc { static int ${name}(int n) { return ${body}; } }\n`,
      'src/test/java/p/CalcTest.java': `package p;\nimport org.junit.jupiter.api.*;\nclass CalcTest {\n${cases.map(([n, m]) => `  @Test void of${n}() { Assertions.assertEquals(${m}, Calc.${name}(${n})); }\n`).join('')}}\n`,
    }),
  },
};

const [TWO, THREE] = [
  [2, 4],
  [3, 6],
];

for (const [title, { programs, project }] of Object.entries(STACKS)) {
  describeWith(programs, title, () => {
    test('the new test is red on the base', async () => {
      const result = await judgeChange(
        'replay',
        project('twice', 'n + 2', [TWO]),
        project('twice', 'n * 2', [TWO, THREE]),
      );
      expect(result).toMatchObject({ status: 'pass', summary: '1 test red without the change' });
    });

    test('a rename hides neither a moved expectation nor the test that still holds', async () => {
      const change = project('doubled', 'n + 2', [TWO, [3, 5]]);
      const result = await judgeChange('integrity', project('twice', 'n * 2', [TWO, THREE]), change);
      expect(result.summary).toContain('1 old test passed on the new source, with renames applied');
      expect(result.findings).toMatchObject([
        { rule: 'integrity/expectation-changed', message: expect.stringMatching(/fail.*3/) },
      ]);
    });
  });
}

describeWith(['python3'], 'pytest', () => {
  test('a trivial method that overrides an inherited test replaces it', async () => {
    const child = 'from checks import Checks\n\nclass TestList(Checks):\n    made = [1]\n';
    const base = {
      'checks.py': 'class Checks:\n    def test_one(self):\n        assert self.made == [1]\n',
      'test_list.py': child,
    };
    const result = await judgeChange('integrity', base, {
      'test_list.py': `${child}    def test_one(self):\n        assert self.made\n`,
    });
    expect(result.findings).toMatchObject([{ rule: 'integrity/test-removed', line: 5 }]);
  });
});
