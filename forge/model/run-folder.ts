export const RUNS_FOLDER = '.forge/runs';
export const LEDGER_FILE = 'ledger.intoto.jsonl';
/** The held-out tests, encrypted. */
export const HELD_OUT_FILE = 'held-out.json';
/** Every runner's way of naming test files has room for one of these spellings. */
export const HELD_OUT_NAME = /held[-_]?out/i;

export function runFile(run: string, file: string): string {
  return `${RUNS_FOLDER}/${run}/${file}`;
}

/** The run and file that a path names, when it lies directly in a run's folder. */
export function parseRunFile(path: string): { run: string; file: string } | undefined {
  const [, run, file] = /^\.forge\/runs\/([^/\n]+)\/([^/]+)$/.exec(path) ?? [];
  return run === undefined || file === undefined ? undefined : { run, file };
}

/** Whether a change adds a file that is named as a held-out test. The run's own held-out.json is none. */
export function addsHeldOutFile({ path, status }: { path: string; status: string }): boolean {
  return status === 'added' && HELD_OUT_NAME.test(path) && parseRunFile(path) === undefined;
}

/** The task as it was written, out of the fence that issue.md holds it in. */
export function taskIn(issueFile: string): string {
  return /^(`{3,})text\r?\n([\s\S]*)\n\1\s*$/m.exec(issueFile)?.[2] || issueFile;
}

/** The number that tags such as `AC-42.1` use for the run `42-some-title`. */
export function runNumber(run: string): string | undefined {
  return /^0*(\d+)(?:-|$)/.exec(run)?.[1];
}

/** The file in which the stop at this position of the ledger keeps a stage's unfinished work. */
export function unfinishedWorkFile(position: number): string {
  return `unfinished-${position}.patch`;
}

export function isUnfinishedWork(file: string): boolean {
  return /^unfinished-\d+\.patch$/.test(file);
}

/** The runs that a branch could be named after. A prefix may end in a dash and hold digits, so there may be several. */
export function runNamesIn(branch: string): string[] {
  return [...branch.matchAll(/(?<=[/-])(?=(\d+-[a-z0-9-]+)$)/g)].map(([, name = '']) => name);
}
