/** A shell command that a repository or a model chose, and so must not be trusted. */
export interface Command {
  /** Run with `sh -c`. */
  script: string;
  cwd: string;
  /** The one folder that the sandbox lets it write to. It holds `cwd`. */
  writable: string;
  /** Further folders that the sandbox lets it read, such as a shared install. They keep their paths. */
  readable?: readonly string[];
  /** Added to the runner's own environment, which holds no secret. */
  env?: Readonly<Record<string, string>>;
  /** Put in front of the runner's PATH. */
  pathPrefix?: readonly string[];
  /** Only the install step may ask for it. */
  network?: boolean;
  /** Unix sockets inside `writable` that it must be able to connect to. It may then listen on its own loopback too. */
  sockets?: readonly string[];
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface CommandResult {
  /** `null` when it was killed. */
  exitCode: number | null;
  /** Standard output and error as they came; of a long output, the start and the end. */
  output: string;
  timedOut: boolean;
}

export interface CommandRunner {
  readonly sandboxed: boolean;
  /** Resolves however the command ends, and leaves no process behind. Rejects when `signal` aborts. */
  run(command: Command): Promise<CommandResult>;
}
