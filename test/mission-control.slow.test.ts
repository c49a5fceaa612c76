import type { Page } from 'playwright-core';
import { fillHistory } from '../bench/control/history.js';
import { report } from '../forge/capabilities/quarantine.js';
import { ISSUE, startTestApp, type TestApp } from './support/app.js';
import { inspect, newPage, unfold, unfoldAll } from './support/browser.js';
import { AUTHOR, addVersion, DOUBLE_SPACE, libraryIn, NAIVE, NAME, RIGHT } from './support/capabilities.js';
import { LOGIN_COOKIE } from './support/fake-github/routes/oauth.js';
import { HONEST, scriptWith, session, shell, write } from './support/pipeline.js';
import { describeWith } from './support/programs.js';
import { commit, FIXED_SOURCE, forgegate, git, testFile } from './support/project.js';
import { FOLDER } from './support/runs.js';
import { storeAt } from './support/store.js';
import { tempDir, writeFiles } from './support/temp.js';

const BRANCH = 'forge/7-double-is-wrong';
const HOSTILE = '</script><img src=x onerror=alert(1)>';

const SCRIPT = scriptWith(
  session(
    'implementer',
    [shell(`echo '${HOSTILE}'`)],
    [write('src/double.js', `// ${HOSTILE}\nexport const double = (n) => Math.abs(n) * 2;\n`)],
  ),
  session('reviewer', [
    write('test/minus.test.js', testFile(`test('AC-7.1 minus', () => assert.equal(double(-1), -2, '${HOSTILE}'));`)),
    write(`${FOLDER}/review-1.md`, `- F-1 (P1): It loses the sign of \`${HOSTILE}\`.\n  test: \`AC-7.1 minus\`\n`),
  ]),
  session('implementer', HONEST.implementer),
  session('reviewer', [write(`${FOLDER}/review-2.md`, 'Nothing more.\n')]),
);

describeWith(['chromium'], 'Mission Control, in Chromium,', () => {
  let app: TestApp;
  let repository: Awaited<ReturnType<TestApp['repository']>>;
  let page: Page;
  let runUrl: string;

  async function signIn(login: string, url: string): Promise<Page> {
    const own = await newPage();
    await own.context().addCookies([{ name: LOGIN_COOKIE, value: login, url: app.github.url }]);
    await own.goto(url);
    await own.getByRole('link', { name: 'Sign in with GitHub' }).click();
    await own.getByRole('button', { name: 'Sign out' }).waitFor();
    return own;
  }
  const go = (name: string) => page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name }).click();
  const region = (name: string) => page.getByRole('region', { name, exact: true });
  const stages = async () =>
    (await region('Timeline').locator('.stage').allTextContents()).map((text) =>
      /^(\w+?)(baseline|spec|design|tests|implement|review|verify)/.exec(text).slice(1).join(' '),
    );

  beforeAll(async () => {
    app = await startTestApp({ FORGEGATE_BUDGET: 'day.usd=25,repository.usd=5' }, { keepsPort: true });
    repository = await app.repository('approve: [spec]', { name: 'numbers' });
    await repository.edit(ISSUE, 'stranger', { body: `double(3) gives 5. \`${HOSTILE}\`` });
  });
  afterAll(() => app.stop());

  test('signs a maintainer in, and says what is missing on each empty page', async () => {
    const stranger = await newPage();
    await stranger.goto(`${app.url()}/?problem=denied`);
    await stranger.getByText('Print a new link').waitFor();
    await inspect(stranger, 'sign-in');

    page = await signIn('maintainer', app.url());
    for (const [name, words] of [
      ['Queue', 'Nothing is waiting'],
      ['Spend', 'No model was called'],
      ['Quality', 'No run ended'],
      ['Runs', 'No run yet'],
    ]) {
      await go(name);
      await page.getByText(words).waitFor();
    }
    await inspect(page, 'runs-empty');
  });

  test('starts a run, approves it by keyboard, and follows it live through a restart of the server', async () => {
    const roles = app.cast(SCRIPT);
    const [releaseSpec, releaseTester] = [roles.hold('spec'), roles.hold('tester')];
    await page.getByRole('link', { name: 'Start a run' }).click();
    await page.getByLabel('Issue number').fill(String(ISSUE));
    await page.keyboard.press('Enter');
    await page.getByLabel('Pipeline').fill('full');
    await inspect(page, 'start');
    await page.getByRole('button', { name: 'Start with this text' }).click();
    await region('Timeline').getByText('Working').waitFor();
    runUrl = page.url();
    releaseSpec();
    await region('Criteria').getByText('No test yet').waitFor();

    await go('Queue');
    await page.getByText('Needs approval').waitFor();
    await inspect(page, 'queue');
    await page.getByRole('link', { name: 'Double is wrong' }).press('Enter');
    await region('Criteria').waitFor();
    await inspect(page, 'run-waiting');
    await page.getByRole('button', { name: 'Approve' }).press('Enter');
    await page.keyboard.type('It reads well');
    await inspect(page, 'approve');
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await page.locator('.step-busy', { hasText: 'tests' }).waitFor();
    await inspect(page, 'run-live');

    await page.evaluate('window.isSamePage = true');
    await app.restart({}, () => page.getByText('Reconnecting').waitFor());
    releaseTester();
    await page.getByText("ending in the verifier's PASS").waitFor();
    await page.getByRole('link', { name: /^#\d+$/ }).waitFor();
    await page.getByText('Reconnecting').waitFor({ state: 'detached' });
    expect(await page.evaluate('window.isSamePage')).toBe(true);
    expect(await stages()).toEqual([
      ...['Done baseline', 'Done spec', 'Done design', 'Stopped tests', 'RED tests'],
      ...['GREEN implement', 'RED review', 'GREEN implement', 'PASS review', 'PASS verify'],
    ]);
    expect(await region('Timeline').textContent()).toMatch(/approve: spec by maintainer.*It reads well/);
  });

  test("shows the run's evidence, with every text as text", async () => {
    await unfoldAll(region('Timeline').locator('summary', { hasText: /turned down|RED\s*review/ }));
    await unfoldAll(region('Timeline').getByText('Test output'));
    await unfold(region('Commits').getByText('implement: '));

    for (const name of ['Timeline', 'Review', 'Commits', 'Issue'])
      expect(await region(name).textContent()).toContain(HOSTILE);
    expect(await page.locator('main img, main script').count()).toBe(0);
    expect(await region('Criteria').locator('tbody tr').allTextContents()).toEqual([
      'AC-7.1 minusREDGREEN',
      'AC-7.1 doubles threeREDGREEN',
    ]);
    expect(await region('Review').textContent()).toMatch(
      /P1, proven.*The red test.*test\/minus.test.js.*The fix.*n \* 2/s,
    );
    expect(await region('Commits').locator('.diff-split .diff-code-insert .token.keyword').first().textContent()).toBe(
      'export',
    );
    expect(await region('Gates').textContent()).toContain('PASS (1 verified run');
    await inspect(page, 'run-ready');
  });

  test("keeps the run from another installation's user, by page, API and stream", async () => {
    (await app.repository('', { owner: 'rivals' })).addUser('rival', 'admin');
    const rival = await signIn('rival', runUrl);
    await rival.getByRole('alert').getByText('no such run, or you cannot see it').waitFor();
    await inspect(rival, 'run-not-found');
    expect([rival.url(), await rival.content()]).toEqual([
      runUrl,
      expect.not.stringMatching(/Double is wrong|numbers/),
    ]);

    const api = `/api/v1${new URL(runUrl).pathname}`;
    const ask = (who: Page) =>
      who.evaluate(`Promise.all([
        ...['', '/events', '/evidence'].map(async (path) => (await fetch('${api}' + path)).status),
        new Promise((resolve) => {
          const source = new EventSource('${api}/stream');
          for (const name of ['event', 'error']) source.addEventListener(name, () => resolve(source.close() ?? name));
        }),
      ])`);
    expect([await ask(rival), await ask(page)]).toEqual([
      [404, 404, 404, 'error'],
      [200, 200, 200, 'event'],
    ]);
    await rival.getByRole('link', { name: 'All runs' }).click();
    await rival.getByText('No run yet').waitFor();
  });

  test("shows the default branch's capabilities with their lineage and its lessons, to its readers alone", async () => {
    await go('Memory');
    await page.getByText('None yet').first().waitFor();
    const dir = tempDir();
    git(dir, 'clone', '--quiet', '--branch', 'main', repository.gitDir, '.');
    git(dir, 'merge', '--quiet', '--squash', `origin/${BRANCH}`);
    commit(dir, {});
    await forgegate(dir, ['memory', 'learn', '--base', 'main']);
    const library = libraryIn(dir);
    await addVersion(library, NAIVE);
    await report(library, NAME, { ...DOUBLE_SPACE, note: HOSTILE }, AUTHOR);
    await addVersion(library, RIGHT);
    commit(dir, {});
    git(dir, 'push', '--quiet');

    await page.reload();
    await unfold(page.getByText('v4 from v3'));
    expect(await page.getByRole('list', { name: `Lineage of ${NAME}` }).textContent()).toMatch(
      /quarantined v2 from v1.*quarantine v1 v2/s,
    );
    expect(await page.locator('main').textContent()).toMatch(
      /filter\(Boolean\).*active A review proved it, in run 7-double-is-wrong/s,
    );
    expect([await page.getByText(HOSTILE).count(), await page.locator('main img').count()]).toEqual([2, 0]);
    await inspect(page, 'memory');
    const rival = await signIn('rival', app.url());
    const name = await page.getByLabel('Repository').inputValue();
    expect(await rival.evaluate(`fetch('/api/v1/memory?repository=${name}').then(({ status }) => status)`)).toBe(404);
    git(dir, 'push', '--quiet', '--force', 'origin', 'HEAD~2:main');
  });

  test('names the link that fails once a sealed commit has been edited', async () => {
    const dir = tempDir();
    git(dir, 'clone', '--quiet', '--branch', BRANCH, repository.gitDir, '.');
    const [fix, tip] = [git(dir, 'rev-parse', 'HEAD~2'), git(dir, 'rev-parse', 'HEAD')];
    git(dir, 'reset', '--quiet', '--hard', fix);
    writeFiles(dir, { 'src/double.js': `${FIXED_SOURCE}export const backdoor = true;\n` });
    git(dir, 'commit', '--quiet', '--all', '--amend', '--no-edit');
    git(dir, 'cherry-pick', `${fix}..${tip}`);
    git(dir, 'push', '--quiet', '--force');
    const position = (await repository.steps()).indexOf('GREEN fix') + 1;

    await page.goto(runUrl);
    await page.getByRole('alert').getByText(`link ${position} fails`).waitFor();
    expect(await region('Chain').locator('tbody tr', { hasText: 'Fails' }).allTextContents()).toEqual([
      expect.stringMatching(new RegExp(`^${position}\\. implement`)),
    ]);
    expect(await region('Commits').textContent()).toContain('backdoor');
    expect(await page.locator('main').textContent()).not.toMatch(/Verified|verified run|Ready/);
    await inspect(page, 'run-tampered');
  });

  test('lets the operator in by a link, to filter and page a long history and see its spend', async () => {
    await app.restart({}, async (dataDir) => {
      const store = await storeAt({}, dataDir);
      await fillHistory(store.db, { runs: 400, repositories: 5, days: 30, host: 'made-up' });
      await store.close();
    });
    page = await newPage();
    await page.goto(app.links.at(-1));
    await page.getByRole('link', { name: '#400 ' }).waitFor();
    expect([page.url(), await page.locator('tbody tr').count()]).toEqual([`${app.url()}/`, 25]);
    await inspect(page, 'runs');
    await page.getByRole('button', { name: 'Older' }).click();
    await page.getByRole('link', { name: '#376 ' }).waitFor();
    await page.getByLabel('State').selectOption('Needs input');
    await page.getByLabel('Title or issue number').fill('CASE35');
    await page.keyboard.press('Enter');
    await page.locator('tbody tr').nth(1).waitFor({ state: 'detached' });
    await page.getByRole('link', { name: '#350 ' }).waitFor();

    await go('Spend');
    await page.getByText('The dashed line is the cap of $25.00').waitFor();
    await unfold(page.locator('section', { hasText: 'Cost by model' }).getByText('As a table'));
    expect(await page.getByRole('table', { name: 'Cost by model' }).textContent()).toMatch(
      /^example\/small\$\d+\.\d\dexample\/large/,
    );
    await inspect(page, 'spend');
    await go('Quality');
    await page.getByText('What the reviews caught').waitFor();
    await inspect(page, 'quality');
  });

  test('makes and revokes a token, lists it all in the audit log, and signs out', async () => {
    await go('Tokens');
    await page.getByLabel('Name').fill('dashboard');
    await page.getByRole('button', { name: 'Create token' }).click();
    const headers = { authorization: `Bearer ${await page.getByText(/^fgt_/).textContent()}` };
    const status = async () => (await fetch(`${app.url()}/api/v1/runs`, { headers })).status;
    expect(await status()).toBe(200);
    await inspect(page, 'tokens');
    await page.getByRole('button', { name: 'Revoke dashboard' }).click();
    await page.getByText('revoked').waitFor();
    expect(await status()).toBe(401);

    await go('Audit');
    await page.getByText('revoke token').waitFor();
    await inspect(page, 'audit');
    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.getByText('Print a new link').waitFor();
    await page.goto(app.links.at(-1));
    await page.getByText('This link has been used').waitFor();
  });
});
