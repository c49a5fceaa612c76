import * as z from 'zod';
import { DECISIONS, ROLES, STAGE_RESULTS, STAGES } from '../model/roles.js';
import { PRIORITIES } from '../model/verdict.js';

export const usageSchema = z.object({
  inputTokens: z.number(),
  cachedTokens: z.number(),
  outputTokens: z.number(),
  cost: z.number().nullable().describe('In US dollars. Null when a price is unknown.'),
});

export const playerSchema = z.object({ engine: z.string(), model: z.string(), scripted: z.boolean() });

const link = z.object({
  position: z.int(),
  state: z
    .enum(['holds', 'fails', 'untrusted'])
    .describe('In a refused chain one link fails, and what the others say is only a claim.'),
  step: z.enum([...STAGES, ...DECISIONS]).optional(),
  role: z.enum(ROLES).optional(),
  result: z.enum(STAGE_RESULTS).optional(),
  by: z.string().optional(),
  reason: z.string().optional(),
  time: z.string().optional(),
  signer: z.string().optional().describe("The key's fingerprint"),
  digest: z.string().optional(),
  commit: z.string().optional(),
  player: playerSchema.optional(),
  usage: usageSchema.optional(),
});

const criterion = z.object({
  id: z.string(),
  text: z.string(),
  tests: z.array(
    z.object({
      title: z.string(),
      before: z.enum(['red', 'green']).optional(),
      heldOut: z.literal(true).optional(),
      after: z.enum(['passed', 'failed', 'skipped']),
    }),
  ),
});

const review = z.object({
  findings: z.array(
    z.object({ id: z.string(), priority: z.enum(PRIORITIES), text: z.string(), tests: z.array(z.string()) }),
  ),
  commit: z.string().optional().describe('Holds its red tests'),
  fix: z.string().optional().describe("The implementer's next commit, when the review proved a fault"),
  reopened: z.boolean().describe('The tester had a turn afterwards, in which it could take those tests away'),
});

const chain = z.object({
  name: z.string(),
  id: z.string().optional(),
  trust: z.enum(['verified', 'self-attested', 'refused']),
  finished: z.boolean(),
  problem: z.object({ message: z.string(), fix: z.string(), link: z.int().optional() }).optional(),
  caveats: z.array(z.string()).describe('What a chain that holds does not cover'),
  issue: z.string().optional(),
  links: z.array(link),
  criteria: z
    .array(criterion)
    .describe('As the ledger last saw their tests. Empty in a refused chain, as are reviews.'),
  reviews: z.array(review),
});

const commit = z.object({
  id: z.string(),
  subject: z.string(),
  author: z.string().describe('A label. Only a link proves a role.'),
  diff: z.string(),
  omitted: z.array(z.string()).describe('Files that are too large to show'),
});

/** What git alone shows of a change. No test is run for it. */
export const dossierSchema = z.object({
  base: z.string(),
  head: z.string(),
  chains: z.array(chain),
  commits: z.array(commit),
  earlierCommits: z.int().describe('How many were left out'),
});

export type Dossier = z.infer<typeof dossierSchema>;
export type DossierChain = z.infer<typeof chain>;
export type DossierLink = z.infer<typeof link>;
export type DossierCommit = z.infer<typeof commit>;
