import * as z from 'zod';
import { describeError, ForgeError } from '../model/errors.js';

/** Package managers pass over values that are not text, which people use for comments. */
const textMap = z
  .record(z.string(), z.unknown())
  .catch({})
  .transform(
    (map) => new Map(Object.entries(map).filter((pair): pair is [string, string] => typeof pair[1] === 'string')),
  );

const optionalText = z.string().optional().catch(undefined);
const patterns = z.array(z.string());

const manifestSchema = z.looseObject({
  name: optionalText,
  version: optionalText,
  packageManager: optionalText,
  scripts: textMap,
  config: z.record(z.string(), z.unknown()).catch({}),
  dependencies: textMap,
  devDependencies: textMap,
  optionalDependencies: textMap,
  peerDependencies: textMap,
  workspaces: z.union([patterns, z.object({ packages: patterns }).transform((w) => w.packages)]).catch([]),
});

export type Manifest = z.infer<typeof manifestSchema>;

export function parseManifest(text: string, path: string): Manifest {
  try {
    return manifestSchema.parse(JSON.parse(text.trimStart()));
  } catch (error) {
    const cause = error instanceof z.ZodError ? 'it is not an object' : describeError(error);
    throw new ForgeError(`${path} cannot be read: ${cause}.`, 'Make it valid JSON.');
  }
}

/** Every copy of a project holds each installed package's manifest against its lockfile again. */
const KEPT_MANIFESTS = 4000;
const kept = new Map<string, Manifest>();

/** For manifests that nothing depends on being valid, such as a fixture's. The result is shared: do not change it. */
export function tryManifest(text: string | undefined): Manifest | undefined {
  if (text === undefined) return undefined;
  try {
    const manifest = kept.get(text) ?? parseManifest(text, 'package.json');
    if (kept.size === KEPT_MANIFESTS) kept.clear();
    kept.set(text, manifest);
    return manifest;
  } catch {
    return undefined;
  }
}

const PLACEHOLDER = /^\s*(echo\s+["']?(Error: )?no tests?\b[^&;|]*((&&|;)\s*exit \d+)?)?\s*$/i;

/** The script that `npm init` writes is none. */
export function hasTestScript(manifest: Manifest | undefined): boolean {
  return !PLACEHOLDER.test(manifest?.scripts.get('test') ?? '');
}

/** What an install must provide, by name. */
export function requiredDependencies(manifest: Manifest): Map<string, string> {
  const declared = [...manifest.dependencies, ...manifest.devDependencies];
  return new Map(declared.filter(([name]) => !manifest.optionalDependencies.has(name)));
}
