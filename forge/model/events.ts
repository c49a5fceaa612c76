import type { Outcome, Role, Stage, StageResult } from './roles.js';
import type { Usage } from './usage.js';

/** Commands are announced before they run, so that a reader can repeat them. */
export interface CommandEvent {
  type: 'command';
  purpose: 'install' | 'setup' | 'test' | 'check' | 'format' | 'lint';
  command: string;
}

/** Something that a reader should know and that is no finding, such as which install was reused. */
export interface NoticeEvent {
  type: 'notice';
  text: string;
}

export type CheckEvent = CommandEvent | NoticeEvent;

export type EngineEvent =
  | { type: 'model-step'; usage: Usage }
  /** `detail` is the call's path, pattern or command, as the model wrote it. */
  | { type: 'tool-call'; tool: string; detail: string; ok: boolean };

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
    }
  | { type: 'run-ended'; outcome: Outcome; reason: string };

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
