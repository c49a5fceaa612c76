import type * as z from 'zod';
import type { EngineEvent } from '../model/events.js';
import type { AgentRole } from '../model/roles.js';
import type { Player, Usage } from '../model/usage.js';

/** Something that a role can do. Whatever `run` throws reaches the model as the call's error. */
export interface Tool<Input = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** The call in a few words, for progress displays. */
  detail(input: Input): string;
  run(input: Input): Promise<string>;
}

/** Caps for one stage, its repairs included. */
export interface Limits {
  steps: number;
  tokens: number;
}

export interface Assignment {
  role: AgentRole;
  /** The role's standing instructions. */
  instructions: string;
  /** This stage's task. */
  brief: string;
  /** The engine adds `submit` itself. */
  tools: readonly Tool[];
  onEvent: (event: EngineEvent) => void;
  signal?: AbortSignal;
}

export interface Submission {
  /**
   * The role chooses `done` or one of the honest stops. The engine says `over-budget` at a limit, and `failed`
   * when the model cannot be reached or will not submit.
   */
  status: 'done' | 'no-change-needed' | 'needs-input' | 'blocked' | 'over-budget' | 'failed';
  /** For `done`, what was done: its first line becomes the commit's subject. For a stop, why, and what next. */
  summary: string;
}

/** One role's work on one stage. */
export interface Session {
  readonly player: Player;
  /** Everything spent so far, failed attempts included. */
  usage(): Usage;
  /** Works until the role submits. Called again with the controller's reasons when it turns the work down. */
  work(feedback?: string): Promise<Submission>;
}

export interface Engine {
  open(assignment: Assignment): Session;
}
