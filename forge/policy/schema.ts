import { posix } from 'node:path';
import * as z from 'zod';
import { ROLES } from '../model/roles.js';
import { GATE_NAMES, RULE_IDS } from '../model/rules.js';
import { command, plainGlob, word } from './fields.js';
import { pathRules } from './path-settings.js';
import { runSettings } from './run-settings.js';

export const POLICY_PATH = '.github/forge.yml';

const level = word(['error', 'warn', 'off']);
const globs = z.array(z.string().min(1));

const steps = {
  command: command.optional(),
  /** A path or glob, from the project's root, of the report that `command` writes. */
  report: z.string().min(1).optional(),
  install: z.union([command, z.literal(false)]).optional(),
  /** Runs after the install and before the tests, for a build or generated files. */
  setup: command.optional(),
};

const testPackage = z.strictObject({
  root: z
    .string()
    .min(1)
    .refine(
      (path) => !/^\/|\\|(^|\/)\.\.(\/|$)/.test(path),
      'expected a folder inside the repository, such as services/api',
    )
    .transform((path) => posix.join(path, '.').replace(/\/$/, '')),
  ...steps,
});

/** How to install and test the project. Whatever is left out is worked out from its files. */
const test = z
  .strictObject({
    ...steps,
    packages: z
      .array(testPackage)
      .min(1)
      .refine((list) => new Set(list.map(({ root }) => root)).size === list.length, 'expected each root only once')
      .optional(),
    timeoutMinutes: z.number().positive().max(1440).default(20),
  })
  .refine(
    (given) =>
      given.packages === undefined || (given.command ?? given.report ?? given.install ?? given.setup) === undefined,
    'with `packages`, set command, report, install and setup in each package; the root may be one, as `root: .`',
  );

const protectedGlobs = z.array(plainGlob).min(1);

const coverage = z
  .strictObject({
    /** A path or glob, from the root, of the coverage report that the test command writes. */
    report: plainGlob.optional(),
    /** The percentage of changed lines that the tests must run. */
    changedLines: z.number().min(0).max(100).default(0),
    exclude: z.array(plainGlob).default([]),
  })
  .refine(({ report, changedLines }) => report !== undefined || changedLines === 0, {
    path: ['changedLines'],
    error: 'needs `coverage.report` beside it',
  });

const publicKey = z
  .string()
  .regex(/^MCowBQYDK2VwAyEA[A-Za-z0-9+/]{43}=$/, 'expected an Ed25519 public key, as `forgegate init` writes it');

const key = z.strictObject({
  /** `any` is for a person's own key, which signs every link of their runs. */
  role: word([...ROLES, 'any']),
  key: publicKey,
  status: word(['active', 'retired', 'revoked']).default('active'),
  name: z.string().optional(),
});

const capabilities = z.strictObject({
  /** Names under `keys`. With any, no version answers until one of them has approved it. */
  approvers: z.array(z.string().min(1)).default([]),
  /** Whose packages may be imported. Unlike `keys`, these vouch for no run. */
  signers: z
    .array(
      z.strictObject({
        name: z.string().optional(),
        key: publicKey,
        status: word(['active', 'revoked']).default('active'),
      }),
    )
    .default([]),
  revoked: z
    .array(z.string().regex(/^[0-9a-f]{12,64}$/, "expected a package's id, of 12 to 64 hex digits"))
    .default([]),
});

const identity = z.strictObject({
  name: z.string().regex(/^[^<>\n]+$/, 'expected a name without angle brackets'),
  email: z.string().regex(/^[^<>\s]+@[^<>\s]+$/, 'expected an e-mail address'),
});

const KNOWN_AGENTS = [
  'copilot',
  'copilot-swe-agent[bot]',
  'claude[bot]',
  'noreply@anthropic.com',
  'chatgpt-codex-connector[bot]',
  'codex@openai.com',
  'cursor[bot]',
  'cursoragent@cursor.com',
  'devin-ai-integration[bot]',
  'google-labs-jules[bot]',
  'openhands@all-hands.dev',
];

export const policySchema = z.strictObject({
  version: z.literal(1, 'expected the number 1; for a later version, upgrade Forgegate').default(1),
  test: test.prefault({}),
  /** Added to the built-in lists. A leading `!` takes paths out of them. */
  paths: z.strictObject({ tests: globs.default([]), harness: globs.default([]) }).prefault({}),
  /** Further commands that must succeed, by name: a linter, a type check, an audit. */
  checks: z.record(z.string().regex(/^[\w-]{1,40}$/), command).default({}),
  coverage: coverage.prefault({}),
  provenance: z
    .strictObject({
      protected: z
        .array(z.strictObject({ paths: protectedGlobs, authors: z.array(z.string().min(1)).default([]) }))
        .default([]),
    })
    .prefault({}),
  pathRules: pathRules.prefault({}),
  gates: z.partialRecord(z.enum(GATE_NAMES), level).default({}),
  rules: z.partialRecord(z.enum(RULE_IDS), level).default({}),
  strict: z
    .strictObject({ always: z.boolean().default(false), agents: z.array(z.string().min(1)).default(KNOWN_AGENTS) })
    .prefault({}),
  trace: z.strictObject({ oneToOne: z.boolean().default(false) }).prefault({}),
  mutation: z
    .strictObject({
      /** After this long no further mutant is started. 0 tries none. */
      seconds: z.number().min(0).max(86_400).default(60),
      /** Added to the built-in list. A leading `!` takes paths out of it. */
      exclude: globs.default([]),
    })
    .prefault({}),
  /** Protected branches beside the default one. A pull request from any of them may hold squashed runs. */
  trustedBranches: z.array(z.string().min(1)).default([]),
  keys: z.array(key).default([]),
  identities: z.partialRecord(z.enum(ROLES), identity).default({}),
  capabilities: capabilities.prefault({}),
  /** Whether the App opens a pull request with what a merged run has taught. */
  lessons: z.strictObject({ propose: z.boolean().default(true) }).prefault({}),
  ...runSettings,
});

export type Policy = z.infer<typeof policySchema>;
export type TestSettings = Policy['test'];
export type PackageSettings = z.infer<typeof testPackage>;
export type TrustedKey = Policy['keys'][number];

export const DEFAULT_POLICY: Policy = policySchema.parse({});
