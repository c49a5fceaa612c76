import type { Code } from '../../syntax/code.js';
import { alterationsOf } from './alterations.js';
import type { MutationLanguage, Removal } from './languages/language.js';
import type { Statement } from './statements.js';

export interface SourceFile {
  path: string;
  text: string;
  language: MutationLanguage;
}

/** One wrong version of a changed line. */
export interface Mutant {
  file: SourceFile;
  /** `deletion` takes out a statement that a test should miss. `chore` takes out one that need not be. */
  kind: 'deletion' | 'chore' | 'alteration';
  line: number;
  /** The function that it is in; empty outside any. */
  owner: string;
  start: number;
  end: number;
  /** The code as a reader should see it. */
  before: string;
  /** Best first. The next is tried only when one does not compile. */
  edits: Removal[];
}

/** The mutants of a file's new statements, in the order of the text. */
export function mutantsOf(
  file: SourceFile,
  statements: readonly Statement[],
  isNew: (statement: Statement) => boolean,
  changedLines: ReadonlySet<number>,
): Mutant[] {
  return statements.filter(isNew).flatMap((statement): Mutant[] => {
    const { node, owner } = statement;
    const at = ({ line, start, end }: Code) => ({ file, owner, line, start, end });
    const alterations = alterationsOf(statement, file.language)
      .filter(({ target }) => changedLines.has(target.line))
      .map(({ target, text }): Mutant => {
        const lead = file.text.slice(file.text.lastIndexOf('\n', target.start) + 1, target.start).trimStart();
        const rest = (/.*/.exec(file.text.slice(target.end))?.[0] ?? '').trimEnd();
        const edits = [{ text, shown: `${lead}${text}${rest}` }];
        return { ...at(target), kind: 'alteration', before: `${lead}${target.text}${rest}`, edits };
      });
    const kind = deletionKind(statement, isNew);
    if (kind === undefined) return alterations;
    return [{ ...at(node), kind, before: node.text, edits: file.language.removals(node) }, ...alterations];
  });
}

function deletionKind(statement: Statement, isNew: (statement: Statement) => boolean): Mutant['kind'] | undefined {
  if (statement.role === 'action') return 'deletion';
  if (statement.role === 'chore') return 'chore';
  if (statement.role !== 'control') return undefined;
  // A new condition around old statements is deleted whole. Around a new one, deleting that one asks more.
  const within = ({ inner }: Statement): Statement[] => inner.flatMap((each) => [each, ...within(each)]);
  const inner = within(statement);
  const actions = inner.filter(({ role }) => role === 'action');
  return actions.length > 0 && !actions.some(isNew) ? 'deletion' : undefined;
}

/** The text of each file with these mutants in it. One that lies inside another is covered by the outer one. */
export function applyMutants(mutants: readonly Mutant[], choice: number = 0): Map<string, string> {
  const texts = new Map<string, string>();
  for (const file of new Set(mutants.map((mutant) => mutant.file))) {
    const own = mutants.filter((mutant) => mutant.file === file).sort((a, b) => a.start - b.start || b.end - a.end);
    let [text, from] = ['', 0];
    for (const { start, end, edits } of own) {
      if (start < from) continue;
      text += `${file.text.slice(from, start)}${(edits[choice] ?? edits[0])?.text}`;
      from = end;
    }
    text += file.text.slice(from);
    texts.set(file.path, file.language.finish?.(text, file.path) ?? text);
  }
  return texts;
}
