import type { Decision, Outcome, Role, Stage, StageResult, Wait } from './roles.js';
import type { Player, Usage } from './usage.js';
import type { ReviewFinding, Verdict } from './verdict.js';

/** Commands are announced before they run, so that a reader can repeat them. */
export interface CommandEvent {
  type: 'command';
  purpose: 'install' | 'setup' | 'test' | 'check' | 'format' | 'lint' | 'regenerate';
  command: string;
}

/** Something that a reader should know and that is no finding, such as which install was reused. */
export interface NoticeEvent {
  type: 'notice';
  text: string;
}

export type CheckEvent = CommandEvent | NoticeEvent;

export type EngineEvent =
  | NoticeEvent
  /** Sent when a call has been answered, `ms` after it began. */
  | { type: 'model-step'; player: Player; usage: Usage; ms: number }
  /** `detail` is the call's path, pattern or command, as the model wrote it. */
  | { type: 'tool-call'; tool: string; detail: string; ok: boolean; ms: number };

/** All text in events may come from a model or a repository. Displays must treat it as text. */
export type RunEvent =
  | CheckEvent
  | EngineEvent
  | { type: 'run-started'; run: string; branch: string; resumed: boolean }
  | { type: 'stage-started'; stage: Stage | 'baseline'; role?: Role }
  | { type: 'stage-rejected'; stage: Stage; reason: string }
  | {
      type: 'stage-sealed';
      stage: Stage;
      role: Role;
      result: StageResult;
      commit: string;
      subject: string;
      usage: Usage;
      findings?: ReviewFinding[];
    }
  /** The whole test command has run. `failures` are the first few, and `output` is the end of what it printed. */
  | {
      type: 'tested';
      passed: number;
      failed: number;
      skipped: number;
      exitCode: number | null;
      failures: { test: string; message: string }[];
      output: string;
    }
  /** All gates have been asked. */
  | { type: 'judged'; verdict: Verdict }
  /** A decision was sealed. `until` is when a wait for the model ends. */
  | { type: 'decided'; decision: Decision; by: string; reason: string; about?: Wait; until?: string }
  | { type: 'run-ended'; outcome: Outcome; reason: string; awaits?: Wait };

/** Passes each notice on once, since every copy of the repository gives the same ones again. */
export function withoutRepeats<T extends RunEvent>(listener: (event: T) => void): (event: T) => void {
  const noticed = new Set<string>();
  return (event) => {
    if (event.type === 'notice') {
      if (noticed.has(event.text)) return;
      noticed.add(event.text);
    }
    listener(event);
  };
}
