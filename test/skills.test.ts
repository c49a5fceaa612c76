import { readdirSync, readFileSync } from 'node:fs';
import { packageFile } from '../forge/model/assets.js';
import { forgegate } from './support/project.js';

const SKILLS = readdirSync(packageFile('skills'));
const read = (path: string) => readFileSync(packageFile(`skills/${path}`), 'utf8');
const PAGES = readdirSync(packageFile('skills'), { recursive: true, encoding: 'utf8' }).filter((path) =>
  path.endsWith('.md'),
);

test('our skills pass our own check, strictly', async () => {
  expect((await forgegate(packageFile('skills'), ['skills', 'check', '--strict'])).stdout).toContain('PASS (8 skills)');
});

test('each skill is short, and each of the gates ends by saying what it needs and that it enforces nothing', () => {
  const texts = SKILLS.map((skill) => read(`${skill}/SKILL.md`));
  const ofGates = texts.filter((text) => text.includes('the forgegate command'));
  expect(ofGates).toHaveLength(SKILLS.length - 1);
  const endings = new Set(ofGates.map((text) => text.slice(text.indexOf('## What this skill needs'))));
  expect([...endings]).toEqual([expect.stringMatching(/npm link.*A skill alone enforces nothing/s)]);
  expect(Math.max(...texts.map((text) => text.length))).toBeLessThan(4000);
});

test.each(PAGES)('%s names only commands and flags that exist, and fetches nothing by our name', async (page) => {
  const text = read(page);
  expect(text).not.toMatch(/(npx|bunx|dlx|npm (i|install|exec))( -\S+)* forgegate/);
  for (const [, command = '', rest = ''] of text.matchAll(
    /(?:`|^ *)forgegate ((?:spec |runs |memory |capabilities )?[a-z]+)([^`\n]*)/gm,
  )) {
    const { stdout } = await forgegate(packageFile('.'), [...command.split(' '), '--help']);
    expect(stdout).toContain(`Usage: forgegate ${command}`);
    for (const flag of rest.match(/(?<= )--[a-z-]+/g) ?? []) expect(stdout).toContain(flag);
  }
});
