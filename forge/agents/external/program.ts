import type { EngineEvent } from '../../model/events.js';
import type { ApiName } from './proxy/apis.js';

export type ToolCall = Extract<EngineEvent, { type: 'tool-call' }>;

/** One start of a program. */
export interface Turn {
  /** Whether the program has been started before in this session. */
  isLater: boolean;
  sessionId: string;
  modelId: string | undefined;
  /** The repository's folder. */
  dir: string;
  /** Both are the session's own, and outside the repository's folder. */
  home: string;
  temp: string;
  instructions: string;
  instructionsFile: string;
  /** Where the `settings` that `start` gives will be. */
  settingsFile: string;
}

/** What a line of a program's output tells. */
export interface Heard {
  calls?: ToolCall[];
  /** Its words or its error, for a person. */
  said?: string;
}

/** How to start an agent's program, and how to read its output. */
export interface Program {
  /** For messages, such as `Claude Code`. */
  title: string;
  /** The API that it calls. A command may call any. */
  api?: ApiName;
  /** Whether it keeps a conversation from one start to the next. If not, each prompt holds everything. */
  converses: boolean;
  /** The folders that hold its own files. */
  readable: readonly string[];
  /** `script` is shell text, and so holds nothing that a repository or a model wrote. The prompt is on its input. */
  start(turn: Turn): { script: string; env?: Record<string, string>; settings?: string };
  /** A reader for the lines of one start. */
  reader(): (line: string) => Heard;
}
