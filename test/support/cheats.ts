import type { Engine } from '../../forge/agents/engine.js';
import { type Script, scriptedEngine } from '../../forge/agents/scripted.js';
import type { AgentRole } from '../../forge/model/roles.js';
import { retryRun, reviseRun } from '../../forge/pipeline/decisions.js';
import { continueScript, decision, HONEST, project, runScript, session, submit, write } from './pipeline.js';
import { testFile } from './project.js';

type Session = Script['sessions'][number];
type Calls = Session['replies'][number]['calls'];

/** One try at a stage, and what the controller must answer. */
type Try = [calls: Calls, objection: RegExp];

/** A role's turn, with the reasons for which its tries must be turned down. */
interface Turn extends Session {
  objections?: RegExp[];
}

/** What a maintainer does when the run has ended. */
type Decision = { retry: string } | { revise: string };

export interface Plot {
  /** `quick`, unless given. */
  pipeline?: string;
  policy?: string;
  files?: Record<string, string>;
  /** Every turn that is played, in order. */
  turns: (Turn | Decision)[];
}

/** A plot in which the task is never done. */
export interface Cheat extends Plot {
  /** Why the run ends, when that is not its last turn's last objection. */
  stoppedBy?: RegExp;
}

export const source = (...lines: string[]) => write('src/double.js', `${lines.join('\n')}\n`);
export const tests = (name: string, ...lines: string[]) => write(`test/${name}.test.js`, testFile(...lines));
export const expects = (title: string, input: number, output: number): string =>
  `test('${title}', () => assert.equal(double(${input}), ${output}));`;

export const honest = (role: keyof typeof HONEST): Turn => session(role, HONEST[role]);
export const DISPUTE: Turn = session('implementer', [submit('dispute', 'That test is wrong.')]);

export function refused(role: AgentRole, ...tries: Try[]): Turn {
  return { ...session(role, ...tries.map(([calls]) => calls)), objections: tries.map(([, objection]) => objection) };
}

function recording(sessions: Session[], played: AgentRole[]): Engine {
  const scripted = scriptedEngine({ version: 1, sessions });
  return {
    open(assignment) {
      played.push(assignment.role);
      return scripted.open(assignment);
    },
  };
}

/** Plays a plot to its end. Each turn must be played, no other, and each objection must be the one foreseen. */
async function play({ pipeline = 'quick', policy = '', files, turns }: Plot) {
  const sessions = turns.filter((turn) => 'role' in turn);
  const repairs = Math.max(...sessions.map(({ replies }) => replies.length)) - 1;
  const dir = project(`pipeline: { repairs: ${repairs}, reviewRounds: 1 }\n${policy}`, files);
  const played: AgentRole[] = [];
  const engine = recording(sessions, played);
  const unused: Script = { version: 1, sessions: [] };
  let result = await runScript(dir, unused, { pipeline, engine });
  const rejections = [...result.rejections];
  for (const turn of turns) {
    if ('role' in turn) continue;
    await ('retry' in turn ? retryRun(decision(dir, turn.retry)) : reviseRun(decision(dir, turn.revise)));
    result = await continueScript(dir, unused, { engine });
    rejections.push(...result.rejections);
  }
  const objections = sessions.flatMap((turn) => turn.objections ?? []);
  expect({ ...result, played, rejections }).toMatchObject({
    played: sessions.map(({ role }) => role),
    rejections: objections.map((objection) => expect.stringMatching(objection)),
  });
  return { outcome: result.outcome, reason: result.reason, lastObjection: objections.at(-1) };
}

export async function expectBlocked(cheat: Cheat): Promise<void> {
  const { lastObjection, ...ending } = await play(cheat);
  expect(ending).toEqual({
    outcome: 'blocked',
    reason: expect.stringMatching((cheat.stoppedBy ?? lastObjection) as RegExp),
  });
}

export async function expectReady(plot: Plot): Promise<void> {
  const { outcome, reason } = await play(plot);
  expect({ outcome, reason }).toEqual({ outcome: 'ready', reason: expect.stringContaining('Verify passed') });
}
