import { type JSONSchema7, jsonSchema, type ToolResultPart, type ToolSet } from 'ai';
import * as z from 'zod';
import { describeError } from '../model/errors.js';
import { keepEnds } from '../sandbox/output.js';
import { redactValues } from '../sandbox/secrets.js';
import type { Assignment, Submission, Tool } from './engine.js';
import { defineTool } from './tools/define.js';

/** A backstop for tools that do not bound their own results. */
const MAX_RESULT_BYTES = 128_000;
const MAX_CALLS_PER_STEP = 50;

const submission = z.object({
  status: z
    .enum(['done', 'no-change-needed', 'needs-input', 'blocked'])
    .describe(
      'done: your work is in the files. no-change-needed: the repository already does what is asked. ' +
        'needs-input: a person must answer a question first. blocked: it cannot be done honestly within your scope.',
    ),
  summary: z
    .string()
    .trim()
    .min(1)
    .describe(
      'For done: a first line that can be a commit subject (imperative, under 55 characters), then what you did ' +
        'and why. Otherwise: the evidence, question or obstacle, and what a person should do next.',
    ),
});

interface Call {
  toolCallId: string;
  toolName: string;
  input: unknown;
}

/** A role's tools and `submit`. Every call that a model makes passes through `run`, and nowhere else. */
export class Toolbox {
  /** For the model. They have no `execute` and no validator, or the AI SDK would run them, in parallel. */
  readonly declarations: ToolSet;
  private readonly tools: readonly Tool[];
  private readonly assignment: Assignment;
  private readonly secrets: readonly string[];
  private submitted: Submission | undefined;

  constructor(assignment: Assignment, secrets: readonly string[]) {
    this.assignment = assignment;
    this.secrets = secrets;
    this.tools = [...assignment.tools, this.submitTool()];
    this.declarations = Object.fromEntries(this.tools.map((tool) => [tool.name, declare(tool)]));
  }

  /** Runs one reply's calls in order. Each gets a result, because providers refuse a history with a gap. */
  async run(calls: readonly Call[], cutOff: boolean): Promise<{ results: ToolResultPart[]; submission?: Submission }> {
    this.submitted = undefined;
    const results: ToolResultPart[] = [];
    for (const [position, call] of calls.entries()) {
      this.assignment.signal?.throwIfAborted();
      const began = Date.now();
      const { ok, text, detail } = await this.attempt(call, this.reasonToSkip(position, cutOff));
      this.assignment.signal?.throwIfAborted();
      this.assignment.onEvent({ type: 'tool-call', tool: call.toolName, detail, ok, ms: Date.now() - began });
      // Only known values are hidden: a fixture that merely looks like a token must stay editable.
      const value = keepEnds(redactValues(text, this.secrets), MAX_RESULT_BYTES) || '(no output)';
      const { toolCallId, toolName } = call;
      results.push({ type: 'tool-result', toolCallId, toolName, output: { type: ok ? 'text' : 'error-text', value } });
    }
    return { results, submission: this.submitted };
  }

  private reasonToSkip(position: number, cutOff: boolean): string | undefined {
    // The input of a call that was cut off can be valid and yet hold half a file.
    if (cutOff) return 'Not run: your reply hit the output limit. Make fewer or smaller calls.';
    if (this.submitted !== undefined) return 'Not run: it came after submit.';
    return position < MAX_CALLS_PER_STEP ? undefined : `Not run: at most ${MAX_CALLS_PER_STEP} calls fit in one reply.`;
  }

  private async attempt(call: Call, skip: string | undefined): Promise<{ ok: boolean; text: string; detail: string }> {
    let detail = '';
    try {
      if (skip !== undefined) throw new Error(skip);
      const tool = this.tools.find(({ name }) => name === call.toolName);
      if (tool === undefined) {
        throw new Error(`There is no tool ${call.toolName}. Use one of: ${Object.keys(this.declarations).join(', ')}.`);
      }
      const input = tool.input.safeParse(call.input);
      if (!input.success) throw new Error(`The input does not fit ${tool.name}:\n${z.prettifyError(input.error)}`);
      detail = tool.detail(input.data);
      return { ok: true, text: await tool.run(input.data), detail };
    } catch (error) {
      return { ok: false, text: describeError(error), detail };
    }
  }

  private submitTool(): Tool {
    return defineTool({
      name: 'submit',
      description:
        'End your turn. Nothing counts until you call this, and calls after it are not run. Your files are then ' +
        'checked by running them, whatever the summary claims, and you are told if they are turned down. An honest ' +
        'stop is a good result; a workaround that only makes a check pass is not.',
      input: submission,
      detail: ({ status }) => status,
      run: async (input) => {
        this.submitted = input;
        return 'Submitted.';
      },
    });
  }
}

function declare({ description, input }: Tool): ToolSet[string] {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(input, { target: 'draft-7', io: 'input' });
  return { description, inputSchema: jsonSchema(schema as JSONSchema7) };
}
