import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { packageFile } from '../forge/model/assets.js';
import { startMockModel } from './support/mock-model.js';
import { BRANCH, HONEST, project, runScript, scriptWith, session, submit, write } from './support/pipeline.js';
import { describeWith } from './support/programs.js';
import { BARE_ENV, git, testFile } from './support/project.js';
import { FOLDER, SECRET } from './support/runs.js';
import { tempDir } from './support/temp.js';

const KILLS = 50;
const STAGES = [
  'spec',
  'design',
  'RED tests',
  'GREEN implement',
  'RED review',
  'GREEN fix',
  'PASS review',
  'PASS verify',
];

/** One for each stage but the last. */
const SESSIONS = [
  session('spec', HONEST.spec),
  session('architect', HONEST.architect),
  session('tester', [
    ...HONEST.tester,
    write('test/held-out.test.js', testFile("test('AC-7.1 doubles nine', () => assert.equal(double(9), 18));")),
  ]),
  session('implementer', [write('src/double.js', 'export const double = (n) => Math.abs(n) * 2;\n')]),
  session('reviewer', [
    write('test/sign.test.js', testFile("test('keeps the sign', () => assert.equal(double(-1), -2));")),
    write(`${FOLDER}/review-1.md`, '- F-1 (P1): The sign is lost.\n  test: keeps the sign\n'),
  ]),
  session('implementer', HONEST.implementer),
  session('reviewer', [write(`${FOLDER}/review-2.md`, 'Nothing found.\n')]),
];

const seeded = (...seed: unknown[]) => createHash('sha256').update(seed.join()).digest().readUInt32BE() / 2 ** 32;

function sealedStages(dir: string): string[] {
  const labels = git(dir, 'log', '--reverse', '--format=%s', `main..${BRANCH}`)
    .split('\n')
    .map((subject) => subject.split(':')[0] as string);
  return labels.filter((label) => !['start', 'needs-input', 'resume'].includes(label));
}

function signalGroup(pid: number, signal: 'SIGKILL' | 0): boolean {
  try {
    return process.kill(-pid, signal);
  } catch {
    return false;
  }
}

interface Kill {
  /** How many lines of progress come first. */
  lines: number;
  ms: number;
  /** With its git processes, as a power cut would, or alone, as the kernel would. */
  isGroup: boolean;
}

/** One start of the real command. Its model has replies only for the stages that are not sealed. */
async function start(dir: string, env: NodeJS.ProcessEnv, kill?: Kill) {
  const model = await startMockModel({ version: 1, sessions: SESSIONS.slice(sealedStages(dir).length) });
  const args = ['run', 'Double is wrong', '--base', 'main', '--resume', BRANCH, '--json'];
  const child = spawn(process.execPath, [packageFile('dist/cli.js'), ...args], {
    cwd: dir,
    env: { ...env, ...model.env.anthropic },
    detached: true,
  });
  const pid = child.pid as number;
  const [progress, output]: string[][] = [[], []];
  child.stdout.on('data', (chunk) => output.push(chunk));
  createInterface(child.stderr).on('line', (line) => {
    if (progress.push(line) === kill?.lines)
      setTimeout(() => (kill.isGroup ? signalGroup(pid, 'SIGKILL') : child.kill('SIGKILL')), kill.ms);
  });
  const [code, signal] = await once(child, 'close');
  // An orphaned push may still be landing.
  for (let waited = 0; waited < 20 && signalGroup(pid, 0); waited += 1) await sleep(50);
  await model.close();
  return { code, isKilled: signal === 'SIGKILL', progress, calls: model.requests.length, output: output.join('') };
}

/** A run of issue 7 that has stopped before its first stage, so that the command can take it up by name. */
async function begin() {
  const dir = project();
  await runScript(dir, scriptWith(session('spec', [submit('needs-input', 'Sure?')])));
  return { dir, env: { ...BARE_ENV, HOME: tempDir(), TMPDIR: tempDir(), FORGEGATE_SECRET: SECRET } };
}

describeWith(['bwrap'], 'a run that is killed', () => {
  test(`at ${KILLS} seeded points ends with the same stages, once each, and all its spend counted`, async () => {
    const whole = await begin();
    const unharmed = await start(whole.dir, whole.env);
    expect([unharmed.code, sealedStages(whole.dir)]).toEqual([0, STAGES]);

    const killedAfter = new Set<number>();
    for (let [kills, seed] = [0, 0]; kills < KILLS; ) {
      const { dir, env } = await begin();
      for (let calls = 0; ; ) {
        seed += 1;
        const lines = Math.ceil(seeded(seed, 'lines') * unharmed.progress.length * 0.7);
        const kill = { lines, ms: seeded(seed, 'ms') * 150, isGroup: seed % 2 === 0 };
        const ended = await start(dir, env, kills < KILLS ? kill : undefined);
        calls += ended.calls;
        if (ended.isKilled) {
          kills += 1;
          killedAfter.add(sealedStages(dir).length);
          continue;
        }
        expect({ seed, code: ended.code, progress: ended.progress, stages: sealedStages(dir) }).toMatchObject({
          code: 0,
          stages: STAGES,
        });
        const { outcome, usage, verdict } = JSON.parse(ended.output);
        expect(outcome).toBe('ready');
        expect(usage.inputTokens).toBeGreaterThanOrEqual(calls * 1000);
        expect(verdict.evidence.runs[0].usage.inputTokens).toBe(usage.inputTokens);
        expect(git(dir, 'status', '--porcelain')).toBe('');
        break;
      }
    }
    expect([...killedAfter]).toEqual(expect.arrayContaining([0, 1, 2, 3, 4, 5, 6, 7]));
  }, 1_800_000);
});
