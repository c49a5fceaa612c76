import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { readStory } from '../../cli/demo/story.js';
import { packageFile } from '../../forge/model/assets.js';
import { markdownText } from '../../forge/report/escape.js';
import { runActionOnPull } from './action.js';
import { eventually } from './fake-github/fixtures.js';
import { startFakeGitHub } from './fake-github/index.js';
import { startMockModel } from './mock-model.js';
import { BARE_ENV, commit, forgegate, git } from './project.js';
import { SECRET } from './runs.js';
import { tempDir } from './temp.js';

/** The bin's `serve`, on a free port. */
export function spawnServe(flags: string[], env: NodeJS.ProcessEnv) {
  const server = spawn(process.execPath, [packageFile('dist/cli.js'), 'serve', '--port', '0', ...flags], {
    cwd: tempDir(),
    env: { ...BARE_ENV, HOME: tempDir(), TMPDIR: tempDir(), FORGEGATE_SECRET: SECRET, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const log: string[] = [];
  createInterface(server.stdout).on('line', (line) => log.push(line));
  const url = eventually<string>(
    () => JSON.parse(log.find((line) => line.includes('Waiting for webhooks')) ?? '{}').url,
  );
  return { server, url, log };
}

/** From the label to the Action's verdict. Every part is the real one, and they meet only over HTTP. */
export async function expectWholeStory(serveFlags: string[]): Promise<void> {
  const story = await readStory();
  const project = tempDir();
  cpSync(story.workspace, project, { recursive: true });
  git(project, 'init', '--quiet', '--initial-branch=main');
  expect((await forgegate(project, ['init'], { FORGEGATE_SECRET: SECRET })).code).toBe(0);
  commit(project, {});

  const [github, model] = [await startFakeGitHub(), await startMockModel(story.script)];
  const { server, url, log } = spawnServe(serveFlags, { ...github.env, ...model.env.anthropic });
  try {
    const repository = await github.createRepository({ from: project });
    repository.addUser('maintainer', 'write');
    repository.addUser('triager', 'triage');
    const other = repository.openIssue({ title: 'Another issue' });
    while (repository.openIssue({ title: 'Another issue' }) < story.issue.number - 1);
    const issue = repository.openIssue(story.issue);
    github.deliverTo(await url);

    await repository.label(other, 'forge', 'triager');
    await eventually(() => repository.comments(other).length > 0);
    expect(model.requests).toEqual([]);
    expect((await repository.label(issue, 'forge', 'maintainer')).status).toBe(200);
    expect(repository.pulls()).toEqual([]);
    const status = await eventually(
      () => repository.comments(issue).find(({ body }) => body.includes('**Next:**')),
      100_000,
    );

    expect(repository.comments(issue)).toHaveLength(1);
    expect(status.body).toContain('ready for review');
    expect(status.history.length).toBeGreaterThan(1);
    const [pull, ...more] = repository.pulls();
    expect([pull?.draft, more]).toEqual([false, []]);
    expect(pull?.body).toContain(`Closes #${issue}`);
    expect(pull?.body).toMatch(
      /\| Criterion \| Test \| Before \| After \|.*RED \| .*passed.*RED tests.*GREEN implement.*P1.*\*\*Cost:\*\* \$0\.\d\d.*Not verified/s,
    );
    expect(
      (await repository.git('log', '--reverse', '--format=%an: %s', `main..${pull?.headSha}`))
        .replace(/^([^:]+:[^:]+):.*/gm, '$1')
        .split('\n'),
    ).toEqual([
      'Forge Controller: start',
      'Forge Spec: spec',
      'Forge Architect: design',
      'Forge Tester: RED tests',
      'Forge Implementer: GREEN implement',
      'Forge Reviewer: RED review',
      'Forge Implementer: GREEN fix',
      'Forge Reviewer: PASS review',
      'Forge Verifier: PASS verify',
    ]);
    // The reviewer's command really ran, and its output went back to the model.
    expect(
      model.requests.find(({ role, hasAssistantTurn }) => role === 'reviewer' && hasAssistantTurn)?.body,
    ).toContain('5400000');
    const everything = [
      log,
      status.history,
      pull?.body,
      model.requests.map(({ body }) => body),
      await repository.git('log', '--all', '--patch'),
    ].join();
    for (const secret of [SECRET, model.key, github.env.WEBHOOK_SECRET, 'ghs_'])
      expect(everything).not.toContain(secret);

    const job = await runActionOnPull(github, repository, pull?.number as number);
    // How many mutants fit in the time box depends on the machine, and so do the notes on them.
    expect([job.code, job.commands.filter((line) => !line.startsWith('::notice title=mutation/'))]).toEqual([0, []]);
    expect(job.outputs).toMatchObject({ verdict: 'pass', strict: 'true', errors: '0', warnings: '0' });
    expect(job.verdict.gates.map(({ gate, status: result }) => `${gate} ${result}`)).toEqual([
      'done pass',
      'trace pass',
      'attestation pass',
      'provenance pass',
      'replay pass',
      'integrity pass',
      'mutation pass',
    ]);
    for (const { gate, summary } of job.verdict.gates.filter((each) => each.gate !== 'mutation'))
      expect([gate, pull?.body, job.summary]).toEqual([
        gate,
        ...Array(2).fill(expect.stringContaining(markdownText(summary))),
      ]);

    server.kill('SIGTERM');
    expect(await once(server, 'exit')).toEqual([0, null]);
  } finally {
    server.kill('SIGKILL');
    await Promise.all([github.stop(), model.close()]);
  }
}
