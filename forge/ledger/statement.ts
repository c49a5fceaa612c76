import * as z from 'zod';
import { DECISIONS, ROLES, STAGE_RESULTS, STAGES, WAITS } from '../model/roles.js';
import { PRIORITIES } from '../model/verdict.js';
import { pipelineSchema } from '../policy/pipelines.js';

export const STATEMENT_TYPE = 'https://in-toto.io/Statement/v1';
/** A name, not an address: nothing is fetched from it. */
export const PREDICATE_TYPE = 'https://forgegate.invalid/link/v1';
export const LINK_VERSION = 1;

const sha256 = z.string().regex(/^[0-9a-f]{64}$/);
/** These ids become git arguments, so nothing else may pass for one. */
const gitId = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);
const tokens = z.number().int().nonnegative();

/** Where a link stands: in which run, at which place, and on which content. */
const placement = z.object({
  version: z.literal(LINK_VERSION),
  repository: z.object({ host: z.string(), id: z.string() }),
  run: z.object({ id: z.string().min(1), name: z.string().min(1) }),
  pipeline: z.string(),
  position: z.number().int().positive(),
  /** The sha256 of the previous link's payload. */
  previous: sha256.nullable(),
  /** The commit that the run stands on: the one that it began on, until a link `adopts` another. */
  base: gitId,
  /** The resulting tree, without this ledger. */
  tree: gitId,
  /** Says which key to check the signature with. Whether that key is trusted is the policy's to say. */
  signer: z.string().regex(/^[A-Za-z0-9+/]{59}=$/),
  time: z.iso.datetime(),
});

const work = z.object({
  player: z.object({ engine: z.string(), model: z.string(), scripted: z.boolean() }).optional(),
  usage: z.object({
    inputTokens: tokens,
    cachedTokens: tokens,
    outputTokens: tokens,
    cost: z.number().nonnegative().nullable(),
  }),
});

const stageStep = work.extend({
  kind: z.literal('stage'),
  role: z.enum(ROLES).exclude(['controller']),
  stage: z.enum(STAGES),
  result: z.enum(STAGE_RESULTS),
  /** The run's own tests, as the controller saw them on this tree. */
  tests: z.object({ red: z.array(z.string()), green: z.array(z.string()) }),
  findings: z
    .array(z.object({ id: z.string(), priority: z.enum(PRIORITIES), text: z.string(), tests: z.array(z.string()) }))
    .optional(),
  /** From the tester: the `heldOutDigest` of each file that it holds out. */
  heldOut: z.array(sha256).optional(),
  /** From the verifier: the criteria whose held-out tests failed. */
  unmet: z.array(z.string()).min(1).optional(),
  /** From the verifier: the tests or checks fail on what the run took up, so the implementer is next. */
  callsBack: z.literal(true).optional(),
  /** From the verifier's PASS: the tests that passed only at a second try, and the commands that worked. */
  flaky: z.array(z.string()).optional(),
  commands: z.array(z.string()).optional(),
});

const decisionStep = work.extend({
  kind: z.literal('decision'),
  role: z.literal('controller'),
  decision: z.enum(DECISIONS),
  by: z.string(),
  reason: z.string(),
  /** What a `wait` is for, or what an `approve` approves. */
  about: z.enum(WAITS).optional(),
  until: z.iso.datetime().optional(),
  /** Names the request that this answers, such as `comment:123`. */
  requestId: z.string().optional(),
  /**
   * The branch was not as the last link left it. This is the commit that the controller found, and its tree without
   * this ledger. It vouches for nothing in them: from here on `base` is theirs, and a new verify must follow.
   */
  adopts: z.object({ parent: gitId, tree: gitId }).optional(),
  /** In the first link: the pipeline's definition, so that no later edit to it changes what this ledger means. */
  plan: pipelineSchema.optional(),
});

export const statementSchema = z.object({
  _type: z.literal(STATEMENT_TYPE),
  subject: z
    .array(z.object({ name: z.string(), digest: z.object({ sha256: sha256.optional(), gitTree: gitId.optional() }) }))
    .min(1),
  predicateType: z.literal(PREDICATE_TYPE),
  predicate: z.discriminatedUnion('kind', [stageStep.extend(placement.shape), decisionStep.extend(placement.shape)]),
});

export type Statement = z.infer<typeof statementSchema>;
export type Predicate = Statement['predicate'];
export type StageStep = z.infer<typeof stageStep>;
export type DecisionStep = z.infer<typeof decisionStep>;
/** What a link says happened, apart from where it stands. */
export type Step = StageStep | DecisionStep;

export function adoptionOf(step: Step): DecisionStep['adopts'] {
  return step.kind === 'decision' ? step.adopts : undefined;
}
