import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';

export type SourceCall = { file: string } & ({ method: string; path: string } | { document: string });

/** `/auth/` is not asked of GitHub: Mission Control serves it. */
const ROUTE = /['`](GET|POST|PUT|PATCH|DELETE) (\/(?!auth\/)[^'`\s?]*)/g;
const DOCUMENT = /(['`])(\s*(?:query|mutation)\s*\w*\s*[({][^'`]*)\1/g;
/** These name no route that a pattern could find. */
const HIDDEN_ROUTE = /\boctokit\.rest\b/;

/** Every REST route and GraphQL document that the code under `folders` spells out. */
export function sourceCalls(root: string, folders: string[]): SourceCall[] {
  const files = folders
    .flatMap((folder) =>
      readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' }).map((name) => join(root, folder, name)),
    )
    .filter((path) => path.endsWith('.ts') && !path.endsWith('.test.ts'));
  return files.flatMap((absolute): SourceCall[] => {
    const file = relative(root, absolute);
    const code = readFileSync(absolute, 'utf8').replace(/^\s*(\/\/|\/?\*).*$/gm, '');
    if (HIDDEN_ROUTE.test(code)) throw new Error(`${file} hides a route from the contract check. Use octokit.request.`);
    return [
      ...[...code.matchAll(ROUTE)].map(([, method = '', path = '']) => ({ file, method, path })),
      ...[...code.matchAll(DOCUMENT)].map(([, , document = '']) => ({ file, document })),
    ];
  });
}
