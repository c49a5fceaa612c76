import { type Document, isMap, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import type * as z from 'zod';
import { describeError, ForgeError } from '../model/errors.js';
import { keyName } from '../model/words.js';
import { respellKeys } from './key-case.js';
import { globForTests } from './overrides.js';
import { DEFAULT_POLICY, POLICY_PATH, type Policy, policySchema } from './schema.js';

/** Reads a policy file's text. No file means the defaults; a malformed one is an error, never a fallback. */
export function parsePolicy(text: string | undefined, where: string = POLICY_PATH): Policy {
  if (text === undefined) return DEFAULT_POLICY;
  const lines = new LineCounter();
  const document = parseDocument(text, { lineCounter: lines, prettyErrors: false });
  const fail = (offset: number, problem: string, fix: string): never => {
    throw new ForgeError(`${where}, line ${Math.max(1, lines.linePos(offset).line)}: ${problem}.`, fix);
  };

  const [syntaxError] = document.errors;
  if (syntaxError !== undefined) {
    const [offset] = syntaxError.pos;
    const key = /^[\s-]*([\w/.-]+)\s*:/.exec(text.slice(text.lastIndexOf('\n', offset - 1) + 1))?.[1];
    const problem = `${key === undefined ? '' : `\`${key}\`: `}not valid YAML (${syntaxError.message})`;
    return fail(offset, problem, 'Correct the YAML there.');
  }
  const repeated = respellKeys(document, policySchema);
  if (repeated !== undefined) {
    return fail(repeated.range?.[0] ?? 0, `\`${repeated.value}\` is given twice`, 'Keep one: letter case is ignored.');
  }
  let value: unknown;
  try {
    value = document.toJS();
  } catch (error) {
    return fail(0, `not valid YAML (${describeError(error)})`, 'Correct the YAML.');
  }

  const parsed = policySchema.safeParse(withoutEmptySections(value));
  if (parsed.success) {
    const index = globForTests(parsed.data);
    if (index < 0) return parsed.data;
    const path = ['roles', 'implementer', 'scope', 'add', index];
    return fail(
      offsetOf(document, path),
      `\`${keyName(path)}\`: the implementer never gains tests or their settings, since it could make them agree with its code`,
      'Take this glob out. If those files are source, say so with a `!` glob under `paths.tests`.',
    );
  }
  const issue = parsed.error.issues[0] as z.core.$ZodIssue;
  const misnamed = issue.code === 'invalid_key' && issue.issues.find(({ message }) => message.startsWith('expected'));
  if (misnamed)
    return fail(offsetOf(document, issue.path), `\`${keyName(issue.path)}\`: ${misnamed.message}`, 'Rename it.');
  if (issue.code === 'unrecognized_keys' || issue.code === 'invalid_key') {
    const path = issue.code === 'invalid_key' ? issue.path : [...issue.path, issue.keys[0] ?? ''];
    const fix = /^rules\.(deny|require|suggest)$/i.test(keyName(path))
      ? 'Rules by path go under `pathRules`.'
      : "Remove it or correct its spelling; Forgegate's docs/policy.md lists every key.";
    return fail(offsetOf(document, path), `unknown key \`${keyName(path)}\``, fix);
  }
  const subject = issue.path.length === 0 ? 'the file must be a map of keys' : `\`${keyName(issue.path)}\``;
  const expected = issue.message.replace(/^Invalid (input|option): /, '');
  return fail(
    offsetOf(document, issue.path),
    `${subject}: ${expected}`,
    "Correct the value; Forgegate's docs/policy.md describes it.",
  );
}

/** A section whose keys are all commented out reads as null in YAML, and means its defaults. */
function withoutEmptySections(value: unknown): unknown {
  if (value === null) return {};
  if (typeof value !== 'object' || Array.isArray(value)) return value;
  const isEmptySection = ([key, section]: [string, unknown]): boolean => section === null && key in policySchema.shape;
  return Object.fromEntries(Object.entries(value).filter((entry) => !isEmptySection(entry)));
}

/** Where the deepest part of `path` that the file holds begins. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const part of path) {
    if (isMap(node)) {
      const pair = node.items.find(({ key }) => isScalar(key) && String(key.value) === part);
      if (pair === undefined) break;
      offset = (isScalar(pair.key) ? pair.key.range?.[0] : undefined) ?? offset;
      node = pair.value;
    } else if (isSeq(node) && typeof part === 'number') {
      node = node.items[part];
      offset = (isMap(node) || isScalar(node) || isSeq(node) ? node.range?.[0] : undefined) ?? offset;
    }
  }
  return offset;
}
