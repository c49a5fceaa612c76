import { posix } from 'node:path';

/** By pattern, since only a guess at relevance rests on them: JavaScript, Python, Java and Rust. */
const RELATIVE_IMPORT = /(?:from|import|require)\s?\(?["'](\.[^"'\n]*)["']/g;
const DOTTED_IMPORT = /^[ \t]{0,12}(?:from|import|(?:pub )?use|(?:pub )?mod) (?:static )?([\w.:]+)/gm;
const STANDS_FOR_FOLDER = /\/(index|__init__|mod)$/;

/** A file's name without its ending, nor the marks that make it a test's. */
function subjectName(path: string): string {
  const file = path.slice(path.lastIndexOf('/') + 1);
  return file.replace(/(?<=.)\..*$/s, '').replace(/^test[-_]|[-_](test|spec)$|Tests?$/g, '');
}

function moduleOf(path: string): string {
  return `/${path}`.replace(/\.\w+$/, '').replace(STANDS_FOR_FOLDER, '');
}

/** Finds the files that belong with a file. */
export class Neighbours {
  readonly #byName = new Map<string, string[]>();

  constructor(paths: readonly string[]) {
    for (const path of paths) {
      const name = subjectName(path);
      this.#file(name, path);
      if (STANDS_FOR_FOLDER.test(`/${name}`)) this.#file(posix.basename(posix.dirname(path)), path);
    }
  }

  /** Of the files of the same name that `isOther` accepts, the one that shares most folders' names with `path`. */
  counterpart(path: string, isOther: (path: string) => boolean): string | undefined {
    const folders = new Set(path.split('/'));
    const distance = (other: string): number =>
      other.split('/').reduce((sum, folder) => sum + (folders.has(folder) ? -2 : 1), 0);
    const others = (this.#byName.get(subjectName(path)) ?? []).filter(isOther);
    return others.sort((a, b) => distance(a) - distance(b))[0];
  }

  /** The repository's files that this one imports, where a name leads to just one. */
  imports(path: string, text: string): string[] {
    const relative = Array.from(text.matchAll(RELATIVE_IMPORT), ([, target = '']) => {
      const module = moduleOf(posix.join(posix.dirname(path), target));
      return this.#named(module).filter((other) => moduleOf(other) === module);
    });
    const dotted = Array.from(/\.(py|java|rs)$/.test(path) ? text.matchAll(DOTTED_IMPORT) : [], ([, target = '']) => {
      const parts = target.split(/[.:]+/).filter((part) => !['', 'crate', 'super', 'self'].includes(part));
      const within = (module: string): string[] =>
        this.#named(module).filter((other) => moduleOf(other).endsWith(module));
      // The last part may be a name inside the module.
      return [parts, parts.slice(0, -1)].map((some) => within(`/${some.join('/')}`)).find(({ length }) => length > 0);
    });
    return [...new Set([...relative, ...dotted].flatMap((found) => (found?.length === 1 ? found : [])))];
  }

  #named(module: string): string[] {
    return this.#byName.get(subjectName(module)) ?? [];
  }

  #file(name: string, path: string): void {
    if (this.#byName.get(name)?.push(path) === undefined) this.#byName.set(name, [path]);
  }
}
