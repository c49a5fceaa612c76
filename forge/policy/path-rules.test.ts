import { parsePolicy } from './load.js';
import { whyDenied } from './path-rules.js';

function isDenied(glob: string, path: string): boolean {
  const policy = parsePolicy(JSON.stringify({ pathRules: { deny: [{ paths: [glob], text: 'No.' }] } }));
  return whyDenied(policy, 'implementer', path) !== undefined;
}

test.each([
  ['db/migrations', 'db/migrations/1.sql'],
  ['/db/migrations/', 'db/migrations/.hidden'],
  ['db/migrations/**', 'DB/Migrations/1.sql'],
  ['db/migrations/**', 'db/migrations./1.sql'],
  ['db/migrations/**', 'db\\migrations\\1.sql'],
  ['db/migrations/**', 'db/migra\u200ctions/1.sql'],
  ['db/migrations/**', 'db/migrations/a\nb.sql'],
  ['db/migrations/**', 'db'],
  ['caf\u00e9/**', 'cafe\u0301/a'],
  ['app/(admin)/**', 'app/(admin)/page.js'],
  ['app/[id]/**', 'app/[id]/page.js'],
  ['**/*.pem', '.forge/runs/7-a/key.pem'],
])('%j denies %j', (glob, path) => expect(isDenied(glob, path)).toBe(true));

test.each([
  ['db/migrations', 'db/migrations-old/1.sql'],
  ['db/migrations/**', 'db/schema.sql'],
  ['db/migrations/**', 'd'],
  ['*.pem', 'keys/a.pem'],
  ['**/*.md', '.forge/runs/7-a/spec.md'],
  ['**', '.forge/runs/7-a/ledger.intoto.jsonl'],
])('%j leaves %j alone', (glob, path) => expect(isDenied(glob, path)).toBe(false));

test('a rule with roles binds only them', () => {
  const policy = parsePolicy('pathRules: { deny: [{ paths: [docs], text: Ask first., roles: [Architect] }] }');
  expect(whyDenied(policy, 'architect', 'docs/a.md')).toBe(
    'docs/a.md is denied by `pathRules.deny[0]` (docs): Ask first',
  );
  expect(whyDenied(policy, 'implementer', 'docs/a.md')).toBeUndefined();
});
