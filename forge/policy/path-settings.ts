import { posix } from 'node:path';
import * as z from 'zod';
import { AGENT_ROLES } from '../model/roles.js';
import { command, plainGlob, word } from './fields.js';

const LEAVES_ROOT = /(^|\/)\.\.(\/|$)/;

const glob = plainGlob.refine(
  (pattern) => !LEAVES_ROOT.test(pattern) && !/\\\w/.test(pattern) && !/.\/\.?\//.test(pattern),
  "expected a glob from the repository's root, with single forward slashes and no . or .., such as src/api/**",
);

/** The globs of a setting that lets something write. Wider ones, such as `**`, are held to this path by path. */
const openingGlob = glob.refine(
  (pattern) => !/^\.?\/*\.(forge|github)(\/|$)|(^|\/)\.git(\/|$)/i.test(pattern),
  'no setting opens .github, .forge or .git to a run; take this glob out',
);

const listOf = (item: z.ZodString): z.ZodArray<z.ZodString> =>
  z.array(item, 'expected a list of globs, such as [src/api/**]');
const someOf = (item: z.ZodString): z.ZodArray<z.ZodString> => listOf(item).min(1, 'expected at least one glob');

const prompt = z
  .strictObject(
    {
      text: z.string().trim().min(1, 'expected some text').optional(),
      file: z
        .string()
        .refine(
          (path) => !LEAVES_ROOT.test(path) && !/^\/|\\|\/$|^\.?$/.test(path),
          "expected a file, given from the repository's root, such as .github/forge/tester.md",
        )
        .transform((path) => posix.normalize(path))
        .refine((path) => !/^\.forge\/runs\//i.test(path), 'roles write in .forge/runs; keep the prompt elsewhere')
        .optional(),
      mode: word(['add', 'replace']).default('add'),
    },
    { error: ({ code }) => (code === 'invalid_type' ? 'expected a map with `text` or `file`' : undefined) },
  )
  .refine(({ text, file }) => (text === undefined) !== (file === undefined), 'expected either `text` or `file`');

const scope = z.strictObject({
  add: listOf(openingGlob).default([]),
  remove: listOf(glob).default([]),
  only: someOf(glob).optional(),
});

export const roleOverride = z.strictObject({
  model: z.string().min(1).optional(),
  prompt: prompt.optional(),
  scope: scope.optional(),
});

const RULE_TEXT = 'expected a sentence that says what is asked, or why';

const pathRule = z.strictObject({
  paths: someOf(glob),
  text: z.string(RULE_TEXT).trim().min(1, RULE_TEXT),
  /** Left out, the rule is for every role, and for every other author too. */
  roles: z.array(word(AGENT_ROLES)).min(1, 'expected at least one role; leave `roles` out for everyone').optional(),
});

export const pathRules = z.strictObject({
  deny: z.array(pathRule).default([]),
  require: z.array(pathRule).default([]),
  suggest: z.array(pathRule).default([]),
});

export const regenerator = z.strictObject({
  command,
  /** All that is taken from what it writes. */
  paths: someOf(openingGlob),
  /** A change to these makes it run. Left out, a change to any file but the run's record. */
  when: someOf(glob).optional(),
  network: z.boolean().default(false),
  /** It writes code. Otherwise whatever is no lockfile counts as a fixture, wherever it lies. */
  source: z.boolean().default(false),
});

export type PathRule = z.infer<typeof pathRule>;
export type Regenerator = z.infer<typeof regenerator>;
