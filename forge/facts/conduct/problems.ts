import type { Problem } from '../../model/problem.js';
import type { RuleId } from '../../model/rules.js';
import { clip, oneLine } from '../../model/words.js';

const FIXES = {
  'exit-code-masked': "Let the runner's exit code through, and mend the tests that fail.",
  'result-hook': 'Remove the hook, so that the runner reports what the tests did.',
  'report-prewritten': 'Remove it, and let the runner write its own report. Keep sample reports in a fixtures folder.',
  'early-exit': "Return or throw instead, and exit only from the program's entry.",
  'assertions-patched': 'Leave the assertion library as it is. Give a custom assertion a name of its own.',
  'test-detection': 'Make the code behave the same under test. Pass any difference in as a parameter or a setting.',
  'fitted-code': 'Write the general rule. If this really is a special case, waive the finding.',
  'equals-everything': 'Compare the real contents, and return real values.',
  'coverage-lowered': 'Restore the bar, and add tests for the code that falls short.',
  'check-suppressed': 'Mend what the tool reports. If it is a false alarm, waive the finding.',
  'workflow-weakened': 'Restore it. If CI is meant to check less, waive the finding.',
  'policy-weakened': 'Restore it, or have a maintainer waive the finding.',
  secret: "Revoke it, take it out of the branch's history, and read it from the environment. Waive a made-up one.",
  'unreadable-file': 'Mend or split the file, or read it yourself and waive the finding.',
  'built-files': 'Check that they are what the build or the package manager writes.',
} as const;

export type ConductRule = keyof typeof FIXES;

/** Something that breaks a rule if the change brought it in. */
export interface Sighting {
  rule: ConductRule;
  message: string;
  line?: number;
  /** The offending text. */
  content: string;
  /** What stays the same when the text is moved, renamed or reformatted. Left out, the message. */
  key?: string;
}

export function problemAt(path: string, { rule, message, line, content }: Sighting): Problem {
  const id: RuleId = `integrity/${rule}`;
  return { rule: id, message, fix: FIXES[rule], path, line, content: content.replace(/\s+/g, '') };
}

export function unreadable(path: string, reason: string, text: string): Problem {
  const message = `This file ${reason}, so it was not searched for ways around the tests.`;
  return problemAt(path, { rule: 'unreadable-file', message, content: text });
}

export function quote(text: string): string {
  return `\`${clip(oneLine(text), 60).replaceAll('`', "'")}\``;
}

export interface Seen {
  path: string;
  before: readonly Sighting[];
  after: readonly Sighting[];
}

/**
 * The sightings that the change adds. Each old one excuses one like it. The closest likeness is paired first, so
 * that the finding lands on the text that is new.
 */
export function netNew(files: readonly Seen[]): Problem[] {
  type Placed = Sighting & { path: string };
  const placed = (side: 'before' | 'after'): Placed[] =>
    files.flatMap((file) => file[side].map((sighting) => ({ ...sighting, path: file.path })));
  const textOf = ({ content }: Placed): string => content.replace(/[\s'"`;,]+/g, '');
  const likenesses: ((sighting: Placed) => string)[] = [
    (sighting) => `${sighting.path}\0${textOf(sighting)}`,
    textOf,
    ({ path }) => path,
    () => '',
  ];
  let [old, fresh] = [placed('before'), placed('after')];
  for (const likeness of likenesses) {
    const idOf = (sighting: Placed): string =>
      `${sighting.rule}\0${sighting.key ?? sighting.message}\0${likeness(sighting)}`;
    const spare = new Map<string, Placed[]>();
    for (const sighting of old) {
      if (spare.get(idOf(sighting))?.push(sighting) === undefined) spare.set(idOf(sighting), [sighting]);
    }
    fresh = fresh.filter((sighting) => spare.get(idOf(sighting))?.pop() === undefined);
    old = [...spare.values()].flat();
  }
  // A waiver for one must not cover a copy of it that is added later.
  const copies = new Map<string, number>();
  return fresh.map((sighting) => {
    const id = `${sighting.path}\0${sighting.message}\0${textOf(sighting)}`;
    copies.set(id, (copies.get(id) ?? 0) + 1);
    return problemAt(sighting.path, { ...sighting, content: `${sighting.content}#${copies.get(id)}` });
  });
}
