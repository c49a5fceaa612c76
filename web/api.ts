import * as z from 'zod';
import { playerSchema, usageSchema } from '../forge/dossier/schema.js';
import { AGENT_ROLES, STAGES, STOPS, WAITS } from '../forge/model/roles.js';
import { PRIORITIES } from '../forge/model/verdict.js';
import { ACCESS_ROLES, ACTIONS, RUN_STATES } from './vocabulary.js';

/* What Mission Control's API takes and gives. The OpenAPI document and the client's types both come from these. */

const time = z.iso.datetime();
/** PostgreSQL's text cannot hold a NUL. */
const text = (most: number): z.ZodString =>
  z
    .string()
    .trim()
    .max(most)
    .refine((value) => !value.includes('\0'), 'must not hold a NUL character');
const count = (least: number, most: number, usual: number): z.ZodType<number> =>
  z.coerce.number().int().min(least).max(most).default(usual);
const repositoryName = text(300).min(1).describe('As OWNER/NAME');

export const meSchema = z.object({
  name: z.string(),
  kind: z.enum(['github', 'local', 'token']),
  role: z.enum(ACCESS_ROLES),
  repositories: z.array(z.object({ name: z.string(), canWrite: z.boolean() })),
  csrf: z.string().optional().describe('For the X-CSRF-Token header of a browser session'),
  notice: z.string().optional(),
});

export const signInSchema = z.object({ github: z.boolean(), link: z.boolean() });

const runSchema = z.object({
  id: z.string(),
  name: z.string(),
  title: z.string(),
  repository: z.string(),
  issue: z.int().optional(),
  issueUrl: z.string().optional(),
  branch: z.string(),
  pipeline: z.string(),
  state: z.enum(RUN_STATES),
  stage: z.enum([...STAGES, 'baseline']).optional(),
  awaits: z.enum(WAITS).optional(),
  until: z.string().optional(),
  reason: z.string().optional(),
  startedAt: time,
  updatedAt: time,
  minutes: z.number().describe("The roles' time at work"),
  usage: usageSchema,
  costs: z.array(z.object({ role: z.enum(AGENT_ROLES), player: playerSchema, usage: usageSchema })),
  actions: z.array(z.enum(ACTIONS)).describe('What the caller may do to it now'),
});

export const runDetailSchema = runSchema.extend({ pull: z.int().optional(), pullUrl: z.string().optional() });

export const runsQuery = z.strictObject({
  repository: repositoryName.optional(),
  state: z
    .enum([...RUN_STATES, 'queue'])
    .optional()
    .describe('`queue` is all that waits for a person'),
  q: text(200).optional().describe("An issue's number, or words that begin words of the title"),
  before: z
    .string()
    .regex(/^\d{1,14}_[\w-]{1,100}$/, 'must be the `next` of an earlier page')
    .optional(),
  limit: count(1, 100, 25),
});
export const runsSchema = z.object({ runs: z.array(runSchema), next: z.string().optional() });

export const eventsQuery = z.strictObject({ after: count(0, Number.MAX_SAFE_INTEGER, 0) });
export const eventsSchema = z.object({
  events: z.array(
    z.object({
      id: z.int(),
      at: time,
      event: z.object({ type: z.string() }).describe('With more fields, by its type'),
    }),
  ),
  more: z.boolean(),
});

export const decisionBody = z.strictObject({
  action: z.enum(ACTIONS),
  reason: text(20_000).default('').describe('Required to reject and to revise. With a retry it reaches the roles.'),
});

export const issueQuery = z.strictObject({
  repository: repositoryName,
  issue: z.coerce
    .number()
    .int()
    .min(1)
    .max(2 ** 31),
});
export const issueSchema = z.object({ title: z.string(), body: z.string(), digest: z.string() });
export const startBody = z.strictObject({
  repository: repositoryName,
  issue: z
    .int()
    .min(1)
    .max(2 ** 31),
  pipeline: z
    .string()
    .regex(/^[a-z][a-z0-9-]{0,29}$/, 'must be a name of up to 30 lower-case letters, digits and hyphens')
    .optional(),
  digest: z.string().max(64).optional().describe('From GET /issue. The run is refused if the text has changed since.'),
});
export const acceptedSchema = z.object({ message: z.string() });

export const periodQuery = z.strictObject({ repository: repositoryName.optional(), days: count(1, 366, 30) });

const spent = z.object({
  name: z.string(),
  usd: z.number().describe('Of the calls that have a price'),
  tokens: z.number(),
  calls: z.number(),
  unpriced: z.number().describe('Calls with no known price'),
});
const caps = z.object({ usd: z.number().optional(), tokens: z.number().optional(), calls: z.number().optional() });
export const spendSchema = z.object({
  total: spent,
  byDay: z.array(spent),
  byRepository: z.array(spent),
  byRole: z.array(spent),
  byModel: z.array(spent),
  today: z.array(spent).describe('By repository'),
  budgets: z.object({ day: caps, repository: caps, run: caps }).describe("The operator's. A policy may lower them."),
  isWhole: z.boolean().describe("Whether this is all that counts against the day's cap"),
});

export const qualitySchema = z.object({
  outcomes: z.array(z.object({ outcome: z.enum(['ready', ...STOPS]), runs: z.int() })),
  repairs: z.array(z.object({ rounds: z.int().describe('4 stands for 4 or more'), runs: z.int() })),
  caught: z.array(z.object({ priority: z.enum(PRIORITIES), proven: z.int(), unproven: z.int() })),
  latest: z.array(
    z.object({ run: z.string(), repository: z.string(), at: time, priority: z.enum(PRIORITIES), text: z.string() }),
  ),
});

export const tokenSchema = z.object({
  id: z.string(),
  name: z.string(),
  owner: z.string(),
  role: z.enum(ACCESS_ROLES),
  repositories: z.array(z.string()).optional().describe('Left out for all of them'),
  createdAt: time,
  expiresAt: time,
  lastUsedAt: time.optional(),
  state: z.enum(['active', 'expired', 'revoked']),
});
export const tokensSchema = z.object({ tokens: z.array(tokenSchema) });
export const tokenBody = z.strictObject({
  name: text(100).min(1),
  role: z.enum(ACCESS_ROLES),
  days: z.int().min(1).max(365).default(30),
  repositories: z.array(repositoryName).min(1).max(50).optional().describe('Only the local operator may leave it out'),
});
export const newTokenSchema = tokenSchema.extend({ token: z.string().describe('Shown this once') });

export const auditQuery = z.strictObject({
  before: z.coerce.number().int().min(1).max(Number.MAX_SAFE_INTEGER).optional(),
  limit: count(1, 200, 50),
});
export const auditSchema = z.object({
  entries: z.array(
    z.object({
      id: z.int(),
      at: time,
      actor: z.string(),
      via: z.string().describe('`web`, `token NAME`, or `ledger` for a decision that a run has sealed'),
      action: z.string(),
      repository: z.string().optional(),
      run: z.string().optional(),
      detail: z.string(),
    }),
  ),
  next: z.int().optional(),
});

export const errorSchema = z.object({ error: z.object({ message: z.string(), fix: z.string() }) });

export type Me = z.infer<typeof meSchema>;
export type SignIn = z.infer<typeof signInSchema>;
export type Run = z.infer<typeof runDetailSchema>;
export type Runs = z.infer<typeof runsSchema>;
export type Issue = z.infer<typeof issueSchema>;
export type Spent = z.infer<typeof spent>;
export type Spend = z.infer<typeof spendSchema>;
export type Quality = z.infer<typeof qualitySchema>;
export type ApiToken = z.infer<typeof tokenSchema>;
export type Audit = z.infer<typeof auditSchema>;

export const memoryQuery = z.object({
  repository: repositoryName,
  name: text(64).optional().describe("A part of the capabilities' names"),
});
