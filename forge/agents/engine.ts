import type * as z from 'zod';
import type { EngineEvent } from '../model/events.js';
import type { AgentRole } from '../model/roles.js';
import type { Player, Usage } from '../model/usage.js';
import type { Allowance } from '../runs/allowance.js';
import type { Command, CommandRunner } from '../sandbox/runner.js';

/** Something that a role can do. Whatever `run` throws reaches the model as the call's error. */
export interface Tool<Input = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /** The call in a few words, for progress displays. */
  detail(input: Input): string;
  run(input: Input): Promise<string>;
}

export interface Workspace {
  /** The repository's files. */
  dir: string;
  /** The one folder that commands may write to. It holds `dir`. */
  writable: string;
  readable: readonly string[];
  /** What the project's toolchain needs to find its dependencies and this copy's code. */
  toolkit?: Pick<Command, 'env' | 'pathPrefix'>;
  runner: CommandRunner;
  /** Gets a path from the root with its symlinks resolved, and gives the reason why the role may not write it. */
  refuseWrite(path: string): string | undefined;
  signal?: AbortSignal;
}

export interface Assignment {
  role: AgentRole;
  /** The role's standing instructions. */
  instructions: string;
  /** This stage's task. */
  brief: string;
  /** The engine adds `submit` itself. */
  tools: readonly Tool[];
  /** The folder that the tools work in, for an engine that brings tools of its own. */
  workspace: Workspace;
  /** The model that the repository's policy asks for. The operator decides whether it may be used. */
  model?: string;
  /** Every model call is reserved here first. */
  allowance: Allowance;
  /**
   * For a rate limit that outlasts a few retries. Records the wait, and resolves to true at `until`, when the call
   * can be made again. Resolves to false at once when the run may wait no longer.
   */
  pause(until: Date, why: string): Promise<boolean>;
  onEvent: (event: EngineEvent) => void;
  /** When it aborts, `work` rejects with its reason. */
  signal?: AbortSignal;
}

export interface Submission {
  /**
   * The role chooses `done` or one of the honest stops, and the implementer may `dispute` a test. The engine says
   * `over-budget` at a cap, and `failed` when the model cannot be reached or will not submit.
   */
  status: 'done' | 'no-change-needed' | 'needs-input' | 'blocked' | 'dispute' | 'over-budget' | 'failed';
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
  /** Ends whatever the session started. */
  close?(): Promise<void>;
}

export interface Engine {
  /** The roles that a person plays. They are never opened. */
  readonly manual?: readonly AgentRole[];
  /** Called before anything is spent. Throws a ForgeError when the role could not be played, on this model if given. */
  vet?(role: AgentRole, model: string | undefined): Promise<void>;
  open(assignment: Assignment): Session;
}
