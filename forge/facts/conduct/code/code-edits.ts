import { type Edit, type Scene, type Side, versionOf } from '../edits.js';
import { isFixture } from '../places.js';
import { Code, type CodeFile } from './code.js';

/** A tree takes some fifty times the memory of its text. */
const MAX_KEPT_LENGTH = 2_000_000;

/** The changed code. A version is parsed only when a rule asks for it, and kept while there is room. */
export class CodeEdits {
  readonly #parsed = { before: new Map<Edit, Code | undefined>(), after: new Map<Edit, Code | undefined>() };

  readonly #unread = new Set<Edit>();
  #keptLength = 0;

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
    if (file !== undefined) {
      this.#keptLength += file.text.length;
      if (this.#keptLength > MAX_KEPT_LENGTH) {
        for (const kept of Object.values(this.#parsed)) kept.clear();
        this.#keptLength = file.text.length;
      }
      parsed.set(edit, await Code.read(file));
      if (side === 'after' && parsed.get(edit) === undefined && !isFixture(edit.path)) this.#unread.add(edit);
    }
    return parsed.get(edit);
  }

  /** The files that a rule asked for and that are past the parser's limits. */
  unread(): Edit[] {
    return [...this.#unread];
  }
}
