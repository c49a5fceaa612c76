import picomatch from 'picomatch';

/** The first of the globs that covers a path. */
export type GlobFinder = (path: string) => string | undefined;

/** People write these as in CODEOWNERS, `/infra/` or `keys`, and a pattern that matched nothing would guard nothing. */
export function fromRoot(pattern: string): string {
  const glob = pattern.replace(/^\.?\/+|\/+$/g, '');
  return glob === '' || glob === '.' ? '**' : glob;
}

/** One name for all the spellings that reach the same file on macOS or Windows. */
export function foldPath(path: string): string {
  return path
    .normalize('NFC')
    .toLowerCase()
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .replaceAll('\\', '/')
    .replace(/(?<=[^/. ])[. ]+(?=\/|$)/g, '');
}

/** For globs that grant something: a path must be spelt as they spell it. */
export const exactly = remembered((glob) => matcherOf(glob, 's'));

/** For globs that restrict: any spelling counts. */
export const inAnySpelling = remembered((glob) => {
  const matches = matcherOf(glob.normalize('NFC'), 'is');
  return (path) => matches(path) || matches(foldPath(path));
});

/** As `inAnySpelling`, and a link in place of a folder on the way, which could supply any file below it. */
export const onTheWayTo = remembered((glob) => {
  const [covers, folder] = [inAnySpelling([glob]), foldPath(picomatch.scan(fromRoot(glob)).base)];
  return (path) => covers(path) !== undefined || folder.startsWith(`${foldPath(path)}/`);
});

/** Every set of `flags` has `s`, without which a line break in a name would slip past `**`. */
function matcherOf(pattern: string, flags: string): (path: string) => boolean {
  const glob = fromRoot(pattern);
  // Web frameworks name folders `(admin)`, which picomatch would read as a group.
  const forms = [...new Set([glob, glob.replace(/(?<!\\)[()]/g, '\\$&')])];
  return picomatch([...forms, ...forms.map((form) => `${form}/**`)], { dot: true, flags });
}

/** A policy's lists never change, so each is compiled once. */
function remembered(compile: (glob: string) => (path: string) => boolean): (globs: readonly string[]) => GlobFinder {
  const finders = new WeakMap<readonly string[], GlobFinder>();
  return (globs) => {
    let finder = finders.get(globs);
    if (finder === undefined) {
      const matchers = globs.map(compile);
      finder = (path) => globs.find((_, index) => matchers[index]?.(path));
      finders.set(globs, finder);
    }
    return finder;
  };
}
