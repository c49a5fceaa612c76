import type { TestCase } from '../model/tests.js';
import { indexBy, nameParts } from '../syntax/language.js';

/** Go and Rust name a test by its function and package. Python and Java name its module or class, and so its file. */
const DEFINITION = /\b(?:func|fn) (?:\([^()]*\) )?(\w+)/g;

/** Finds the file of a case whose report names none, as plain JUnit XML does not. `texts` are the files to look in. */
export function fileFinder(texts: ReadonlyMap<string, string>): (test: TestCase) => string | undefined {
  const paths = [...texts.keys()];
  const byStem = indexBy(paths, (path) => /([^/]+)\.(?:py|java)$/.exec(path)?.slice(1) ?? []);
  const byFunction = indexBy(paths, (path) =>
    /\.(go|rs)$/.test(path) ? [...(texts.get(path) ?? '').matchAll(DEFINITION)].map(([, name = '']) => name) : [],
  );
  return ({ suite, name }) => {
    const scope = nameParts(suite);
    const own = nameParts([name.replace(/[[( ].*$/s, '')]);
    const reported = new Set([...scope, ...own]);
    const inModule = scope.flatMap((part, index) =>
      (byStem.get(part) ?? []).filter((path) => endsAlike(nameParts([path]).slice(0, -1), scope.slice(0, index + 1))),
    );
    const candidates = new Set(inModule.length > 0 ? inModule : own.flatMap((part) => byFunction.get(part) ?? []));
    const [best, next] = [...candidates]
      .map((path) => {
        const parts = nameParts([path.replaceAll('-', '_')]).slice(0, -1);
        const shared = parts.filter((part) => reported.has(part) || reported.has(part.replaceAll('_', '-'))).length;
        // Among equals, a package at the root beats one in a folder that the report does not mention.
        const foreign = path.endsWith('.go') ? parts.length - shared : 0;
        return { path, score: shared - foreign / 100 };
      })
      .sort((a, b) => b.score - a.score);
    return best?.score === next?.score ? undefined : best?.path;
  };
}

/** Whether one list ends with the other: a path starts at the repository's root, and a class name at the source's. */
function endsAlike(path: readonly string[], name: readonly string[]): boolean {
  return name.slice(-path.length).every((part, index, parts) => part === path[path.length - parts.length + index]);
}
