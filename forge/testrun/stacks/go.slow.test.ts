import { describeWith } from '../../../test/support/programs.js';
import { checkChange } from '../../../test/support/stacks.js';
import { checkoutOf, outcomes, placedOutcomes, planAndRun } from '../../../test/support/testrun.js';
import { openSandbox } from '../../sandbox/bubblewrap.js';

const source = (body: string) => ({ 'calc/calc.go': `package calc\n\nfunc Double(n int) int { return ${body} }\n` });
const tests = (body: string) => ({ 'calc/calc_test.go': `package calc\n\nimport "testing"\n\n${body}\n` });
const DOUBLES = `func TestDouble(t *testing.T) {
	t.Run("of three", func(t *testing.T) { if Double(3) != 6 { t.Fatal("wrong") } })
}
func TestLater(t *testing.T) { t.Skip() }`;
const PROJECT = { 'go.mod': 'module example.test/m\n\ngo 1.20\n', ...source('n * 2'), ...tests(DOUBLES) };
const GO_SUM = `github.com/google/uuid v1.6.0 h1:NIvaJDMOsjHA8n1jAhLSgzrAzy1Hgr+hNrb57e+94F0=
github.com/google/uuid v1.6.0/go.mod h1:TIyPZe4MgqvfeYDBFedMoGGpEw/LqOeaOT+nhxU+yHo=
`;

describeWith(['go'], 'Go', () => {
  test('passes, and leaves a package.json without tests alone', async () => {
    const docs = { 'package.json': '{"devDependencies":{"docs-tool":"file:nowhere"}}' };
    const result = await checkChange({ ...PROJECT, ...docs }, source('n + n'));
    expect(result).toMatchObject({ code: 0, summary: '2 passed, 1 skipped' });
    expect(result.stderr).toContain('tested as Go only');
    expect(result.stderr).not.toContain('npm install');
  });

  test('fails', async () => {
    const failure = { rule: 'done/test-failed', path: 'calc/calc_test.go' };
    expect(await checkChange(PROJECT, source('n + 2'))).toMatchObject({ code: 1, findings: [failure, failure] });
  });

  test('does not compile', async () => {
    const findings = [{ rule: 'done/suite-error', path: 'calc/calc.go' }];
    expect(await checkChange(PROJECT, source('missing'))).toMatchObject({ code: 1, findings });
  });

  test('an old panic does not excuse the tests that it keeps from running', async () => {
    const base = {
      ...PROJECT,
      ...tests(`func TestOk(t *testing.T) {}\nfunc TestOld(t *testing.T) { panic(1) }\n${DOUBLES}`),
    };
    const { code, findings } = await checkChange(base, source('n + 2'));
    expect([code, findings.map(({ rule }) => rule).sort()]).toEqual([1, ['done/already-failing', 'done/no-report']]);
  });

  test('tests every module of a workspace, and places each case', async () => {
    const run = await planAndRun({
      ...PROJECT,
      'go.work': 'go 1.20\n\nuse (\n\t. // the library\n\t./tool\n)\n',
      'tool/go.mod': 'module example.test/tool\n\ngo 1.20\n',
      'tool/a_test.go': 'package tool\nimport "testing"\nfunc TestTool(t *testing.T) {}\n',
    });
    expect(placedOutcomes(run)).toEqual([
      'passed: calc/calc_test.go:5 example.test/m/calc > TestDouble',
      'passed: calc/calc_test.go:5 example.test/m/calc > TestDouble/of_three',
      'passed: tool/a_test.go:3 example.test/tool > TestTool',
      'skipped: calc/calc_test.go:8 example.test/m/calc > TestLater',
    ]);
  });
});

describeWith(['go', 'bwrap'], 'Go in the sandbox', () => {
  test('has its modules without a network', async () => {
    const files = {
      'go.mod': 'module example.test/m\n\ngo 1.20\n\nrequire github.com/google/uuid v1.6.0\n',
      'go.sum': GO_SUM,
      'a_test.go':
        'package m\nimport ("testing"; "github.com/google/uuid")\nfunc TestId(t *testing.T) { uuid.New() }\n',
    };
    const run = await planAndRun(files, { runner: await openSandbox(), checkout: checkoutOf(files, 'project') });
    expect(outcomes(run)).toEqual(['passed: example.test/m > TestId']);
  });
});
