import * as z from 'zod';

const number = z.number().int().positive();

const shared = {
  version: z.literal(1),
  issue: number,
  /** The login of the person who gave it. Their write access has been looked up. */
  by: z.string().min(1),
  /** The label that starts a run. */
  label: z.string(),
  askedAt: z.iso.datetime(),
};

/** The issue as the person saw it. */
export const taskSchema = z.object({ title: z.string(), body: z.string(), pipeline: z.string().optional() });

/** The comment, review or request in Mission Control that gave an order, and the issue or pull request that it is on. */
const source = z.object({ kind: z.enum(['comment', 'review', 'web']), id: number, number });

/** What a person has asked of an issue's run. Carrying one out again does nothing twice. */
export const orderSchema = z.union([
  z.object({ do: z.literal('start'), ...shared, task: taskSchema }),
  z.object({
    do: z.enum(['approve', 'retry', 'revise', 'rebase', 'waive']),
    ...shared,
    text: z.string(),
    source,
    /** The branch of the pull request that it was given on. */
    branch: z.string().optional(),
    /** Lets a retry begin a run that never began, or read an answer that was put into the issue. */
    task: taskSchema.optional(),
  }),
]);

export type Order = z.infer<typeof orderSchema>;
export type Steering = Exclude<Order, { do: 'start' }>;
export type IssueText = z.infer<typeof taskSchema>;
export type Source = z.infer<typeof source>;

/** A cancel waits for no turn, so it is no order. */
export interface Cancellation {
  issue: number;
  by: string;
  reason: string;
  label: string;
  /** Left out when the label was removed or the issue closed. */
  source?: Source;
  /** False for a closed issue without the label, which is not worth a clone unless work on it is known of. */
  mayHaveRun: boolean;
}

/** GitHub's times drop their milliseconds, so the act may have come up to a second later. */
export function momentOf(stamp: string | null | undefined, otherwise: Date): string {
  return (stamp ? new Date(Date.parse(stamp) + 1000) : otherwise).toISOString();
}

export function issueText(
  issue: { title: string; body?: string | null; labels?: { name: string }[] },
  label: string,
): IssueText {
  // A second label, such as `forge:quick`, names the pipeline. Two of them name one that does not exist.
  const prefix = `${label.toLowerCase()}:`;
  const names = (issue.labels ?? []).map(({ name }) => name.toLowerCase()).filter((name) => name.startsWith(prefix));
  const pipeline = names.map((name) => name.slice(prefix.length).trim()).join(' and ') || undefined;
  return { title: issue.title, body: issue.body ?? '', pipeline };
}
