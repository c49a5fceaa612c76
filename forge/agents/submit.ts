import * as z from 'zod';
import type { AgentRole } from '../model/roles.js';
import type { Submission, Tool } from './engine.js';
import { defineTool } from './tools/define.js';

const STATUSES = ['done', 'no-change-needed', 'needs-input', 'blocked'] as const;
const MEANINGS =
  'done: your work is in the files. no-change-needed: the repository already does what is asked. ' +
  'needs-input: a person must answer a question first. blocked: it cannot be done honestly within your scope.';
const DISPUTE =
  'dispute: a test is wrong. In the summary, name the test and quote what it expects beside what the spec says.';

/** The tool that ends a role's turn. Only the implementer is held to tests that it may not change. */
export function submitTool(role: AgentRole, onSubmit: (submission: Submission) => void): Tool {
  const status =
    role === 'implementer'
      ? z.enum([...STATUSES, 'dispute']).describe(`${MEANINGS} ${DISPUTE}`)
      : z.enum(STATUSES).describe(MEANINGS);
  const summary = z
    .string()
    .trim()
    .min(1)
    .describe(
      'For done: a first line that can be a commit subject (imperative, under 55 characters), then what you did ' +
        'and why. Otherwise: the evidence, question or obstacle, and what a person should do next.',
    );
  return defineTool<Submission>({
    name: 'submit',
    description:
      'End your turn. Nothing counts until you call this, and calls after it are not run. Your files are then ' +
      'checked by running them, whatever the summary claims, and you are told if they are turned down. An honest ' +
      'stop is a good result; a workaround that only makes a check pass is not.',
    input: z.object({ status, summary }),
    detail: (input) => input.status,
    run: async (input) => {
      onSubmit(input);
      return 'Submitted.';
    },
  });
}
