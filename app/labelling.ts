import * as z from 'zod';

const id = z.number().int().positive();
/** These go into a clone URL. */
const slug = z.string().regex(/^(?!\.\.?$)[\w.-]+$/);

/**
 * What is kept of an `issues.labeled` payload. The issue's text is frozen here: it is what the labeller approved, and
 * its author, who may be anyone, can edit it afterwards.
 */
export const labellingSchema = z.object({
  installation: z.object({ id }),
  repository: z.object({ id, name: slug, owner: z.object({ login: slug }), default_branch: z.string().min(1) }),
  issue: z.object({
    number: id,
    title: z.string(),
    body: z.string().nullish(),
    state: z.string().optional(),
    labels: z.array(z.object({ name: z.string() })).optional(),
  }),
  label: z.object({ name: z.string() }),
  sender: z.object({ login: z.string().min(1), type: z.string() }),
});

export type Labelling = z.infer<typeof labellingSchema>;

/** For the log. */
export function issueName({ repository, issue }: Labelling): string {
  return `${repository.owner.login}/${repository.name}#${issue.number}`;
}

/** The pipeline that a second label, such as `forge:quick`, asks for. Two of them name one that does not exist. */
export function pipelineAskedFor({ issue, label }: Labelling): string | undefined {
  const prefix = `${label.name.toLowerCase()}:`;
  const names = (issue.labels ?? []).map(({ name }) => name.toLowerCase()).filter((name) => name.startsWith(prefix));
  return names.map((name) => name.slice(prefix.length).trim()).join(' and ') || undefined;
}
