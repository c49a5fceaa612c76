import type { Policy } from '../policy/schema.js';
import { type Classify, type PathKind, pathClassifier } from '../policy/scopes.js';

const MOST_REMEMBERED = 200_000;
let last: { policy: string; kinds: Map<string, PathKind> } | undefined;

/** The same answers, each worked out once: a run asks about every path of the repository many times over. */
export function remembering(classify: Classify, kinds: Map<string, PathKind> = new Map()): Classify {
  return (path) => {
    const kind = kinds.get(path) ?? classify(path);
    kinds.set(path, kind);
    return kind;
  };
}

/** `pathClassifier`, sharing its answers with the last one that was made for the same policy. */
export function sharedClassifier(policy: Policy, collected: readonly string[] = []): Classify {
  const key = JSON.stringify(policy);
  if (last?.policy !== key || last.kinds.size > MOST_REMEMBERED) last = { policy: key, kinds: new Map() };
  const [plain, whole] = [remembering(pathClassifier(policy), last.kinds), pathClassifier(policy, collected)];
  const listed = new Set(collected);
  return (path) => (listed.has(path) ? whole(path) : plain(path));
}
