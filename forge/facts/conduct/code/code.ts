import type { PathKind } from '../../../policy/scopes.js';
import { indexBy } from '../../../syntax/language.js';
import { grammarOf } from '../../../syntax/parser.js';
import type { Version } from '../edits.js';
import type { ConductRule, Sighting } from '../problems.js';
import { Bindings } from './bindings.js';
import { Constants } from './constants.js';
import { Names } from './names.js';
import { argumentsOf, attributesOf, CALLS } from './shapes.js';
import { readTree, type Syntax, type Tree } from './tree.js';

export type Family = 'js' | 'python' | 'go' | 'rust' | 'java';

export interface Call {
  node: Syntax;
  callee: string;
  args: Syntax[];
}

export interface CodeFile extends Version {
  kind: PathKind;
}

export interface Detector {
  /** A cheap look at the path and the text, which spares most files a parse. It must never hide a sighting. */
  wants(file: CodeFile): boolean;
  find(code: Code): Sighting[];
}

export function familyOf(path: string): Family | undefined {
  const grammar = grammarOf(path);
  return grammar === 'javascript' || grammar === 'typescript' || grammar === 'tsx' ? 'js' : grammar;
}

/** A parsed file, with what the rules ask of it. */
export class Code implements CodeFile {
  readonly path: string;
  readonly text: string;
  readonly kind: PathKind;
  readonly family: Family | undefined;
  readonly constants: Constants;
  readonly names: Names;
  #calls: Call[] | undefined;
  readonly #callsTo = new Map<string, Call[]>();
  #identifiers: Map<string, Syntax[]> | undefined;
  #lineEnds: number[] | undefined;

  private constructor(
    file: CodeFile,
    readonly tree: Tree,
  ) {
    this.path = file.path;
    this.text = file.text;
    this.kind = file.kind;
    this.family = familyOf(file.path);
    this.constants = new Constants(new Bindings(tree));
    this.names = new Names(this.constants);
  }

  static async read(file: CodeFile): Promise<Code | undefined> {
    const tree = await readTree(file.path, file.text);
    return tree && new Code(file, tree);
  }

  all(...groups: Iterable<string>[]): Syntax[] {
    return groups.flatMap((types) => [...types].flatMap((type) => this.tree.byType.get(type) ?? []));
  }

  calls(callee: RegExp): Call[] {
    this.#calls ??= this.all(CALLS).map((node) => ({ node, callee: this.names.callee(node), args: argumentsOf(node) }));
    const found = this.#callsTo.get(callee.source) ?? this.#calls.filter((call) => callee.test(call.callee));
    this.#callsTo.set(callee.source, found);
    return found;
  }

  /** Every identifier with this text, in any scope. */
  named(name: string): Syntax[] {
    this.#identifiers ??= indexBy(this.all(['identifier']), ({ text }) => [text]);
    return this.#identifiers.get(name) ?? [];
  }

  /** Rust keeps its unit tests in the source file. */
  isTest(node: Syntax): boolean {
    if (this.kind === 'test' || this.family !== 'rust') return this.kind === 'test';
    if (/(^|\/)tests?\.rs$/.test(this.path)) return true;
    return node
      .ancestors()
      .some(
        (item) => item.type.endsWith('_item') && /#\[(\w+::)*test\b|#\[cfg\((all\()?test\b/.test(attributesOf(item)),
      );
  }

  lineOf({ start }: Syntax): number {
    this.#lineEnds ??= [...this.text.matchAll(/\n/g)].map(({ index }) => index);
    let [low, high] = [0, this.#lineEnds.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.#lineEnds[middle] as number) < start) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  }

  sight(rule: ConductRule, node: Syntax, message: string, key?: string): Sighting {
    return { rule, message, line: this.lineOf(node), content: node.text, key };
  }
}
