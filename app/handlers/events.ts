import * as z from 'zod';
import { accountSchema, issueEventSchema, repositorySchema } from '../../github/events.js';
import { taskSchema } from '../../github/orders.js';

const id = z.number().int().positive();
const commitId = z.string().regex(/^[0-9a-f]{40}$/);
const named = repositorySchema.pick({ id: true, name: true });

export const installationSchema = z.object({ id, account: accountSchema.optional() });

/** The events that only the App acts on. */
export const ownEventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('pull'), repository: repositorySchema, number: id, isAskedAgain: z.boolean() }),
  z.object({
    type: z.literal('queue'),
    repository: repositorySchema,
    merge_group: z.object({ base_sha: commitId, head_sha: commitId, base_ref: z.string(), head_ref: z.string() }),
  }),
  /** From Mission Control, which has checked the access of `by`. A start holds the issue as that person saw it. */
  z.object({
    type: z.literal('web'),
    repository: repositorySchema,
    number: id,
    by: z.string().min(1),
    request: z.union([
      z.object({ do: z.literal('start'), task: taskSchema }),
      z.object({ do: z.enum(['approve', 'retry', 'revise', 'cancel']), id, text: z.string(), branch: z.string() }),
    ]),
  }),
  z.object({ type: z.literal('merged'), repository: repositorySchema, branch: z.string() }),
  z.object({ type: z.literal('installed'), account: accountSchema, repositories: z.array(named) }),
  z.object({ type: z.literal('onboard'), repository: named.extend({ owner: accountSchema }) }),
  /** Without `repositories`, the whole installation is gone or suspended. */
  z.object({
    type: z.literal('uninstalled'),
    repositories: z.array(z.object({ id })).optional(),
    forget: z.array(id),
  }),
]);

const appEventSchema = z.union([issueEventSchema, ownEventSchema]);

export type AppEvent = z.infer<typeof appEventSchema>;
export type OwnEvent<Type extends AppEvent['type']> = Extract<AppEvent, { type: Type }>;

/** A stored event with no type is a labelling, which was once the only kind. */
export function readStoredEvent(json: string): AppEvent {
  return appEventSchema.parse({ type: 'label', ...JSON.parse(json) });
}
