import { createHash } from 'node:crypto';

const LONGEST_CYCLE = 6;
const WARN_AT = 3;
export const STOP_AT = 5;
/** A test run that differs from the last only in how long it took, or when, has told the model nothing new. */
const TIMING = /\b\d+(?:\.\d+)? ?(?:ms|s|secs?|seconds)\b|duration_ms:? [\d.]+|\b\d\d:\d\d:\d\d(?:\.\d+)?/g;

interface Step {
  toolName: string;
  input: unknown;
  result: string;
}

/** Notices when the latest replies go round in a cycle: the same calls, with the same results. */
export class Repetition {
  private readonly prints: string[] = [];

  /** Takes one reply's calls. `length` is how many replies one round of the cycle has. */
  see(steps: readonly Step[]): { length: number; isHopeless: boolean } | undefined {
    const calls = steps.map(({ toolName, input, result }) => [toolName, input, result.replace(TIMING, '')]);
    this.prints.push(createHash('sha256').update(JSON.stringify(calls, sortedKeys)).digest('hex'));
    const lengths = Array.from({ length: LONGEST_CYCLE }, (_, index) => index + 1);
    const hopeless = lengths.find((length) => this.repeats(length, STOP_AT));
    const length = hopeless ?? lengths.find((candidate) => this.repeats(candidate, WARN_AT));
    return length === undefined ? undefined : { length, isHopeless: hopeless !== undefined };
  }

  private repeats(length: number, rounds: number): boolean {
    const latest = this.prints.slice(-length * rounds);
    return latest.length === length * rounds && latest.every((print, index) => print === latest[index % length]);
  }
}

function sortedKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
