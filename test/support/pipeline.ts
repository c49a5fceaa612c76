import type { Engine } from '../../forge/agents/engine.js';
import { type Script, scriptedEngine } from '../../forge/agents/scripted.js';
import type { RunEvent } from '../../forge/model/events.js';
import { LOCAL_REPOSITORY } from '../../forge/model/repository.js';
import type { AgentRole } from '../../forge/model/roles.js';
import { continueRun, runPipeline } from '../../forge/pipeline/run.js';
import type { RunMeans, RunRequest, RunResult } from '../../forge/pipeline/types.js';
import { hostRunner } from '../../forge/sandbox/host.js';
import { BARE_ENV, BUGGY_PROJECT, FIXED_SOURCE, git, repositoryWith } from './project.js';
import { FOLDER, KEYRING, POLICY, RED_TEST, RUN, SPEC, TASKS } from './runs.js';

type Session = Script['sessions'][number];
type Call = Session['replies'][number]['calls'][number];

export const write = (path: string, content: string): Call => ({ tool: 'write_file', input: { path, content } });
export const shell = (command: string): Call => ({ tool: 'run_command', input: { command } });
export const submit = (status: string, summary: string): Call => ({ tool: 'submit', input: { status, summary } });

/** Each attempt is one reply, and ends by submitting its work as done. */
export function session(role: AgentRole, ...attempts: Call[][]): Session {
  return { role, replies: attempts.map((calls) => ({ calls: [...calls, submit('done', 'Do the work')] })) };
}

export const HONEST = {
  spec: [write(`${FOLDER}/spec.md`, SPEC)],
  architect: [write(`${FOLDER}/design.md`, 'Multiply.\n'), write(`${FOLDER}/tasks.md`, TASKS)],
  tester: [write('test/three.test.js', RED_TEST)],
  implementer: [write('src/double.js', FIXED_SOURCE)],
  reviewer: [write(`${FOLDER}/review-1.md`, 'Nothing found.\n')],
};

/** The given sessions, and an honest one for every other role. */
export function scriptWith(...sessions: Session[]): Script {
  const others = (Object.keys(HONEST) as AgentRole[]).filter((role) => !sessions.some((given) => given.role === role));
  return { version: 1, sessions: [...sessions, ...others.map((role) => session(role, HONEST[role]))] };
}

export const BRANCH = `forge/${RUN}`;

/** The buggy project, with a policy that trusts the tests' keys. */
export const project = (policy = '', files: Record<string, string> = {}): string =>
  repositoryWith({ ...BUGGY_PROJECT, '.github/forge.yml': POLICY['.github/forge.yml'] + policy, ...files });

export const fileOnBranch = (dir: string, path: string): string => git(dir, 'show', `${BRANCH}:${path}`);

const homeIn = (dir: string) => ({
  remote: { url: dir },
  baseBranch: 'main',
  repository: LOCAL_REPOSITORY,
  keyring: KEYRING,
});

/** A maintainer's decision on the run. */
export const decision = (dir: string, reason = '') => ({ ...homeIn(dir), branch: BRANCH, by: 'maintainer', reason });

export function runScript(dir: string, script: Script, overrides: Partial<RunRequest> = {}) {
  const task = { issue: 7, title: 'Double is wrong', body: 'double(3) gives 5.', requestedBy: 'maintainer' };
  return watched(dir, script, (means) => runPipeline({ ...means, task, ...overrides }));
}

export function continueScript(dir: string, script: Script, overrides: Partial<RunMeans> = {}) {
  return watched(dir, script, (means) => continueRun({ ...means, branch: BRANCH, ...overrides }));
}

async function watched(dir: string, script: Script, run: (means: RunMeans) => Promise<RunResult>) {
  const events: RunEvent[] = [];
  const briefs: [AgentRole, string][] = [];
  const scripted = scriptedEngine(script);
  const engine: Engine = {
    open(assignment) {
      briefs.push([assignment.role, assignment.brief]);
      return scripted.open(assignment);
    },
  };
  const result = await run({
    ...homeIn(dir),
    engine,
    runner: hostRunner(BARE_ENV),
    onEvent: (event) => events.push(event),
  });
  const rejections = events.flatMap((event) => (event.type === 'stage-rejected' ? [event.reason] : []));
  return { ...result, events, briefs, rejections, roles: briefs.map(([role]) => role) };
}

/** Such as `RED tests`, for each commit on the run's branch. */
export function labelsOf(dir: string): string[] {
  return git(dir, 'log', '--reverse', '--format=%s', `main..forge/${RUN}`)
    .split('\n')
    .map((subject) => subject.split(':')[0] as string);
}
