import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { packageFile } from '../forge/model/assets.js';
import { exec } from '../test/support/action.js';
import { inspect, newPage } from '../test/support/browser.js';
import { EVAL_FOLDER, WORK } from '../test/support/eval.js';
import { startMockModel } from '../test/support/mock-model.js';
import { session, write } from '../test/support/pipeline.js';
import { describeWith } from '../test/support/programs.js';
import { BARE_ENV, BUGGY_PROJECT, forgegate, git, repositoryWith, testFile } from '../test/support/project.js';
import { tempDir, writeFiles } from '../test/support/temp.js';

const HOSTILE = '</script><!--<script>alert(1)</script>';

async function open(file: string) {
  const page = await newPage();
  await page.goto(pathToFileURL(file).href);
  await page.getByRole('heading', { level: 1 }).waitFor();
  return page;
}

describeWith(['chromium'], 'in Chromium,', () => {
  test('check --html shows a failing working tree as text, with no secret in it, and an error in place of an old page', async () => {
    const [dir, file] = [repositoryWith(BUGGY_PROJECT), join(tempDir(), 'page.html')];
    const env = { ...BARE_ENV, HOME: tempDir(), DEPLOY_TOKEN: 'a-long-secret-value-93f1' };
    writeFiles(dir, {
      'test/new.test.js': testFile(
        `test('${HOSTILE}', () => assert.equal(double(3), 6)); // ${env.DEPLOY_TOKEN} \u202e`,
      ),
    });
    expect((await exec(packageFile('dist/cli.js'), ['check', '--html', file], { cwd: dir, env })).code).toBe(1);
    expect(readFileSync(file, 'utf8')).not.toContain(env.DEPLOY_TOKEN);

    const page = await open(file);
    expect(await page.getByRole('alert').textContent()).toMatch(/^FAIL/);
    expect(await page.getByRole('region', { name: 'Gates' }).textContent()).toContain(`The test "${HOSTILE}" failed`);
    expect(await page.getByRole('region', { name: 'Commits' }).textContent()).toMatch(
      /Uncommitted changes.*alert\(1\).*\ufffd/s,
    );
    await inspect(page, 'check-file');

    expect((await forgegate(dir, ['check', '--base', 'nowhere', '--html', file])).code).toBe(2);
    expect(await (await open(file)).locator('main').textContent()).toMatch(/COULD NOT DECIDE.*"nowhere"/s);
  });

  test('runs show --html holds the timeline, the cost and the chain, after a merge too, and no path of this machine', async () => {
    const sessions = [
      ...Object.entries(WORK).map(([role, calls]) => session(role, calls)),
      session('reviewer', [write(`${EVAL_FOLDER}/review-1.md`, 'None.\n')]),
    ];
    const model = await startMockModel({ version: 1, sessions });
    const [dir, file, env] = [
      repositoryWith(BUGGY_PROJECT),
      join(tempDir(), 'run.html'),
      { ...model.env.anthropic, HOME: tempDir() },
    ];
    const { stdout } = await forgegate(
      dir,
      ['run', 'Double is wrong\ndouble(3) gives 5.', '--no-sandbox', '--json'],
      env,
    ).finally(model.close);
    git(dir, 'merge', '--quiet', JSON.parse(stdout).branch);
    git(dir, 'branch', '--delete', JSON.parse(stdout).branch);
    await forgegate(dir, ['runs', 'show', '--html', file], env);
    expect(readFileSync(file, 'utf8')).not.toContain(dir);

    const page = await open(file);
    expect(await page.locator('main').textContent()).toMatch(
      /7 links self-attested.*REDtests.*1,100 tokens.*twice that number.*Self-attested/s,
    );
    await inspect(page, 'run-file');
  });

  test('demo --web needs nothing, and has a run to approve, one to start and a tampered one', async () => {
    const child = spawn(process.execPath, [packageFile('dist/cli.js'), 'demo', '--web'], {
      env: { ...BARE_ENV, HOME: tempDir() },
    });
    try {
      const [line] = await once(createInterface(child.stdout), 'line');
      const page = await newPage();
      await page.goto(line.replace('Mission Control: ', ''));
      const openRun = async (repository: string) => {
        await page.getByRole('link', { name: 'Runs', exact: true }).click();
        await page.getByRole('row', { name: repository }).getByRole('link').click();
      };
      await openRun('needs-approval');
      await page.getByRole('button', { name: 'Approve' }).click();
      await page.getByRole('dialog').getByRole('button', { name: 'Approve' }).click();
      await page.getByText("11 links verified, ending in the verifier's PASS").waitFor();
      await page.getByRole('region', { name: 'Gates' }).waitFor();
      await inspect(page, 'demo');

      await openRun('tampered');
      await page.getByRole('alert').getByText('link 7 fails').waitFor();
      await page.goto(new URL('/start', page.url()).href);
      await page.getByLabel('Repository').selectOption('demo/start-one-here');
      await page.getByLabel('Issue number').fill('42');
      await page.keyboard.press('Enter');
      await page.getByRole('button', { name: 'Start with this text' }).click();
      await page.getByRole('region', { name: 'Timeline' }).waitFor();
    } finally {
      child.kill('SIGINT');
    }
    expect(await once(child, 'exit')).toEqual([0, null]);
  });
});
