import { posix } from 'node:path';
import type { Repository } from '../../git/repository.js';
import { sizesOf } from '../../git/sizes.js';
import { type CommitFiles, readBlob } from '../../git/trees.js';
import { grammarOf } from '../../syntax/parser.js';
import { type CodeSymbol, readSymbols } from '../../syntax/symbols.js';
import { TextIndex } from './text-index.js';

/** Larger files, and those past the total, are known by their paths alone. */
const LARGEST_FILE = 300_000;
const MOST_BYTES = 50_000_000;
const READ_AT_ONCE = 250;

const OTHER_CODE = /\.(c|cc|cpp|h|hpp|cs|rb|php|kt|swift|scala|ex|exs|lua|dart|vue|svelte|sh|sql|css|scss)$/;
const PROSE = /\.(md|mdx|rst|adoc|html|ya?ml|toml)$/;
/** A pattern, since parsing every file would take seconds. */
const DECLARES =
  /\b(?:function|class|interface|type|enum|struct|trait|def|fn|func(?: \([^()\n]{0,80}\))?) (\w+)|^(?:export )?const (\w+)/gm;

export function isCode(path: string): boolean {
  return grammarOf(path) !== undefined || OTHER_CODE.test(path);
}

const libraries = new WeakMap<Repository, Library>();

/** What has been read of a repository's files. It goes by blob id, so a later commit costs only its new files. */
export class Library {
  /** By blob id. */
  readonly texts = new TextIndex();
  readonly declared = new TextIndex();
  /** By path. */
  readonly names = new TextIndex();
  readonly folders = new TextIndex();
  readonly #repo: Repository;
  readonly #sizes = new Map<string, number>();
  readonly #symbols = new Map<string, CodeSymbol[]>();
  #bytes = 0;

  private constructor(repo: Repository) {
    this.#repo = repo;
  }

  static of(repo: Repository): Library {
    const library = libraries.get(repo) ?? new Library(repo);
    libraries.set(repo, library);
    return library;
  }

  async learn({ entries }: CommitFiles, paths: readonly string[]): Promise<void> {
    const [code, prose] = [new Set<string>(), new Set<string>()];
    for (const path of paths) {
      if (!this.names.has(path)) {
        const { dir, name } = posix.parse(path);
        this.names.add(path, name);
        this.folders.add(path, dir);
      }
      const entry = entries.get(path);
      if (entry === undefined || this.#sizes.has(entry.objectId) || !entry.mode.startsWith('100')) continue;
      if (isCode(path)) code.add(entry.objectId);
      else if (PROSE.test(path)) prose.add(entry.objectId);
    }
    const wanted: string[] = [];
    for (const [id, size] of await sizesOf(this.#repo, [...code, ...prose])) {
      this.#sizes.set(id, size);
      if (size > LARGEST_FILE || this.#bytes + size > MOST_BYTES) continue;
      this.#bytes += size;
      wanted.push(id);
    }
    for (let at = 0; at < wanted.length; at += READ_AT_ONCE)
      await Promise.all(wanted.slice(at, at + READ_AT_ONCE).map((id) => this.#add(id)));
  }

  /** `undefined` for a file whose text was not read. */
  sizeOf(id: string): number | undefined {
    return this.texts.has(id) ? this.#sizes.get(id) : undefined;
  }

  async symbolsOf(path: string, id: string): Promise<CodeSymbol[]> {
    const key = `${grammarOf(path)} ${id}`;
    const symbols = this.#symbols.get(key) ?? (await readSymbols(path, (await readBlob(this.#repo, id)).toString()));
    this.#symbols.set(key, symbols);
    return symbols;
  }

  async #add(id: string): Promise<void> {
    const text = (await this.#repo.objects.readOnce(id))?.content.toString() ?? '';
    this.texts.add(id, text);
    this.declared.add(id, Array.from(text.matchAll(DECLARES), (found) => found[1] ?? found[2]).join(' '));
  }
}
