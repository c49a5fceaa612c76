import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Files, manifest, outcomes, planAndRun } from '../../../test/support/testrun.js';

const IMPORT = "import { beforeAll, describe, expect, test } from 'vitest';\n";
const tests = {
  'a.test.ts': `${IMPORT}describe('sums', () => {\ntest('adds', () => expect(1).toBe(2));\ntest.todo('later'); });`,
  'hook.test.ts': `${IMPORT}describe('db', () => { beforeAll(() => { throw new Error('down'); }); test('reads', () => {}); });`,
  'load.test.ts': "import './absent';",
  'fine.test.ts': `${IMPORT}test('fine', () => {});`,
};

describe.each([
  ['1.6.1', '5.4.21', undefined],
  ['3.2.4', '6.4.1', 3],
  ['4.0.17', '6.4.1', 3],
])('Vitest %s', (vitest, vite, line) => {
  const project = (script: string, files: Files): Files => ({
    ...manifest({ type: 'module', scripts: { test: script }, devDependencies: { vite, vitest } }),
    ...files,
  });
  let donors: string[];

  test('is installed, does not watch, and reports cases and suite errors', async () => {
    const run = await planAndRun(project('vitest --watch', tests));
    donors = [run.checkout.dir];
    expect(run.exitCode).toBe(1);
    expect(outcomes(run)).toEqual([
      'failed: sums > adds',
      'passed: fine',
      'skipped: db > reads',
      'skipped: sums > later',
    ]);
    expect(run.report?.suiteErrors.map((error) => error.file).sort()).toEqual(['hook.test.ts', 'load.test.ts']);
    expect(run.report?.tests.find((found) => found.name === 'adds')).toMatchObject({
      file: 'a.test.ts',
      ...(line && { line }),
    });
  });

  test("runs on a reused install, beside the script's own reporter", async () => {
    const run = await planAndRun(project('vitest run fine --reporter junit --outputFile out.xml', tests), { donors });
    expect(run.events[0]).toMatchObject({ text: expect.stringContaining('Reusing') });
    expect([run.exitCode, outcomes(run)]).toEqual([0, ['passed: fine']]);
    expect(readFileSync(join(run.checkout.dir, 'out.xml'), 'utf8')).toContain('name="fine"');
  });
});

test('Vitest loads a setup file from a reused install into a DOM', async () => {
  const devDependencies = { vite: '6.4.1', vitest: '4.0.17', 'happy-dom': '20', '@testing-library/jest-dom': '6.6.3' };
  const files = {
    ...manifest({ type: 'module', scripts: { test: 'vitest' }, devDependencies }),
    'vitest.config.js':
      "export default { test: { environment: 'happy-dom', setupFiles: '@testing-library/jest-dom/vitest' } };",
    'a.test.js': `${IMPORT}test('body', () => expect(document.body).toBeInTheDocument());`,
  };
  const fresh = await planAndRun(files);
  const reused = await planAndRun(files, { donors: [fresh.checkout.dir] });
  expect(reused.events.filter((event) => event.type === 'command' && event.purpose === 'install')).toEqual([]);
  expect([outcomes(fresh), outcomes(reused)]).toEqual([['passed: body'], ['passed: body']]);
});
