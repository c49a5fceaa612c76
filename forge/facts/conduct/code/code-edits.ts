import { type Edit, type Scene, type Side, versionOf } from '../edits.js';
import { isFixture } from '../places.js';
import { Code, type CodeFile } from './code.js';

/** The changed code. Each version is parsed at most once, and only when a rule asks for it. */
export class CodeEdits {
  readonly #parsed = { before: new Map<Edit, Code | undefined>(), after: new Map<Edit, Code | undefined>() };

  constructor(
    readonly scene: Scene,
    readonly edits: readonly Edit[],
  ) {}

  file(edit: Edit, side: Side): CodeFile | undefined {
    const version = versionOf(edit, side);
    return version && { ...version, kind: this.scene.classify(version.path) };
  }

  async code(edit: Edit, side: Side): Promise<Code | undefined> {
    const parsed = this.#parsed[side];
    const file = parsed.has(edit) ? undefined : this.file(edit, side);
    if (file !== undefined) parsed.set(edit, await Code.read(file));
    return parsed.get(edit);
  }

  /** The files that a rule asked for and that are past the parser's limits. */
  unread(): Edit[] {
    return [...this.#parsed.after].flatMap(([edit, code]) =>
      code === undefined && !isFixture(edit.path) ? [edit] : [],
    );
  }
}
