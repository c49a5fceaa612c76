import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { checkoutOf, type Files, manifest, recordingContext, treeOf } from '../../test/support/testrun.js';
import { DEFAULT_POLICY, type Policy } from '../policy/schema.js';
import { planTidy, tidyFiles } from './tidy.js';

const plan = (files: Files, settings: Partial<Policy['pipeline']> = {}) =>
  planTidy(treeOf(files), { ...DEFAULT_POLICY.pipeline, ...settings });
const tools = (...names: string[]): Files =>
  manifest({ devDependencies: Object.fromEntries(names.map((n) => [n, '*'])) });
const NO_INSTALL = { readable: [] };

test.each([
  [{}, []],
  [tools('prettier', 'eslint'), []],
  [
    { ...tools('prettier', 'eslint'), '.prettierrc': '', 'eslint.config.js': '' },
    ['format eslint', 'format prettier', 'lint eslint'],
  ],
  [manifest({ devDependencies: { prettier: '3' }, scripts: { lint: 'prettier -c .' } }), ['format prettier']],
  [
    tools('standard', 'markdownlint-cli'),
    ['format standard', 'format markdownlint', 'lint standard', 'lint markdownlint'],
  ],
])('detects the tools of %j', async (files, expected) => {
  const { steps } = await plan(files);
  expect(steps.map((step) => `${step.purpose} ${step.program.display.split(' ')[0]}`)).toEqual(expected);
});

test('the policy can switch a step off', async () => {
  expect((await plan(tools('standard'), { format: false, lint: false })).steps).toEqual([]);
});

test('Biome formats only the given files, and its complaint is returned', async () => {
  const config = { ...tools('@biomejs/biome'), 'biome.json': '{"files":{"includes":["**","!ignored.js"]}}' };
  const messy = 'export const a   =  1';
  const checkout = checkoutOf({
    ...config,
    'a.js': messy,
    'other.js': messy,
    'ignored.js': messy,
    'a.md': '# A',
    'bad.js': 'debugger;',
  });
  symlinkSync(resolve('node_modules'), join(checkout.dir, 'node_modules'));
  const tidy = async (paths: string[]) =>
    tidyFiles(await plan(config), paths, checkout, NO_INSTALL, recordingContext());

  expect(await tidy(['a.js', 'a.md', 'ignored.js', 'deleted.js'])).toBeUndefined();
  const texts = ['a.js', 'other.js', 'ignored.js'].map((path) => readFileSync(join(checkout.dir, path), 'utf8'));
  expect(texts).toEqual(['export const a = 1;\n', messy, messy]);
  expect(await tidy(['a.md'])).toBeUndefined();
  expect(await tidy(['bad.js'])).toContain('noDebugger');
});

test("paths are never read as flags or as shell, through the base's scripts too", async () => {
  const paths = ['--fix', "it's a $(touch hit) $&.js"];
  const base = manifest({ scripts: { list: "printf '%s\\n' > list.txt" } });
  const checkout = checkoutOf({ ...manifest({}), ...Object.fromEntries(paths.map((path) => [path, ''])) });
  const planned = await plan(base, { lint: 'npm run list -- "{files}"' });
  expect(await tidyFiles(planned, [...paths, '../outside'], checkout, NO_INSTALL, recordingContext())).toBeUndefined();
  expect(readFileSync(join(checkout.dir, 'list.txt'), 'utf8')).toBe(paths.map((path) => `./${path}\n`).join(''));
  expect(existsSync(join(checkout.dir, 'hit'))).toBe(false);
});

test('a missing program is not blamed on the files', async () => {
  const planned = await plan({}, { format: 'no-such-formatter {files}' });
  const tidied = tidyFiles(planned, ['a.js'], checkoutOf({ 'a.js': '' }), NO_INSTALL, recordingContext());
  await expect(tidied).rejects.toMatchObject({ name: 'ForgeError', fix: expect.stringContaining('pipeline.format') });
});
