import { type JSONSchema7, jsonSchema, type ToolResultPart, type ToolSet } from 'ai';
import * as z from 'zod';
import { describeError } from '../model/errors.js';
import { clip, oneLine } from '../model/words.js';
import { keepEnds } from '../sandbox/output.js';
import { redactValues } from '../sandbox/secrets.js';
import type { Assignment, Submission, Tool } from './engine.js';
import { submitTool } from './submit.js';

/** A backstop for tools that do not bound their own results. */
const MAX_RESULT_BYTES = 128_000;
const MAX_CALLS_PER_STEP = 50;
/** After an abort, time for a tool to end its processes before the folder is taken from under them. */
const GRACE_MS = 3000;

/** A tool from elsewhere, which may describe its input by a JSON Schema of its own. */
export type ExtraTool = Tool & { schema?: object };

export interface ExtraTools {
  tools: readonly ExtraTool[];
  close(): Promise<void>;
}

interface Call {
  toolCallId: string;
  toolName: string;
  input: unknown;
}

export interface Outcome extends Call {
  /** False when the call never reached a tool: it was malformed, cut off or surplus. */
  ran: boolean;
  ok: boolean;
  result: string;
  /** The call in a few words. */
  deed: string;
}

/** A role's tools and `submit`. Every call that a model makes passes through `run`, and nowhere else. */
export class Toolbox {
  /** For the model. They have no `execute` and no validator, or the AI SDK would run them, in parallel. */
  readonly declarations: ToolSet;
  private readonly tools: readonly ExtraTool[];
  private readonly assignment: Assignment;
  private readonly secrets: readonly string[];
  private submitted: Submission | undefined;

  constructor(assignment: Assignment, extras: readonly ExtraTool[], secrets: readonly string[]) {
    this.assignment = assignment;
    this.secrets = secrets;
    const submit = submitTool(assignment.role, (submission) => {
      this.submitted = submission;
    });
    this.tools = [...assignment.tools, submit, ...extras];
    this.declarations = Object.fromEntries(this.tools.map((tool) => [tool.name, declare(tool)]));
  }

  /** Runs one reply's calls in order. Each gets a result, because providers refuse a history with a gap. */
  async run(calls: readonly Call[], cutOff: boolean): Promise<{ outcomes: Outcome[]; submission?: Submission }> {
    const { signal } = this.assignment;
    this.submitted = undefined;
    const outcomes: Outcome[] = [];
    for (const [position, call] of calls.entries()) {
      signal?.throwIfAborted();
      const began = Date.now();
      const { ran, ok, text, detail } = await this.attempt(call, this.reasonToSkip(position, cutOff));
      signal?.throwIfAborted();
      const toolName = wireName(call.toolName);
      this.assignment.onEvent({ type: 'tool-call', tool: toolName, detail, ok, ms: Date.now() - began });
      // Only known values are hidden: a fixture that merely looks like a token must stay editable.
      const result = keepEnds(redactValues(text, this.secrets), MAX_RESULT_BYTES) || '(no output)';
      const deed = `${clip(oneLine(`${toolName} ${detail}`), 120)}${ok ? '' : ' (failed)'}`;
      outcomes.push({ toolCallId: call.toolCallId, toolName, input: call.input, ran, ok, result, deed });
    }
    return { outcomes, submission: this.submitted };
  }

  private reasonToSkip(position: number, cutOff: boolean): string | undefined {
    // The input of a call that was cut off can be valid and yet hold half a file.
    if (cutOff) return 'Not run: your reply hit the output limit. Make fewer or smaller calls.';
    if (this.submitted !== undefined) return 'Not run: it came after submit.';
    return position < MAX_CALLS_PER_STEP ? undefined : `Not run: at most ${MAX_CALLS_PER_STEP} calls fit in one reply.`;
  }

  private async attempt(
    call: Call,
    skip: string | undefined,
  ): Promise<{ ran: boolean; ok: boolean; text: string; detail: string }> {
    let [ran, detail] = [false, ''];
    try {
      if (skip !== undefined) throw new Error(skip);
      const tool = this.tools.find(({ name }) => name === call.toolName);
      if (tool === undefined) {
        const known = Object.keys(this.declarations).join(', ');
        throw new Error(`There is no tool ${clip(call.toolName, 80)}. Use one of: ${known}.`);
      }
      // The SDK hands on as text what it could not parse.
      if (typeof call.input === 'string') {
        throw new Error(`The input of ${tool.name} is not a valid JSON object. Check its quotes and escapes.`);
      }
      const input = tool.input.safeParse(call.input);
      if (!input.success) throw new Error(`The input does not fit ${tool.name}:\n${z.prettifyError(input.error)}`);
      [ran, detail] = [true, tool.detail(input.data)];
      return { ran, ok: true, text: await unlessAbandoned(tool.run(input.data), this.assignment.signal), detail };
    } catch (error) {
      return { ran, ok: false, text: describeError(error), detail };
    }
  }
}

/** Every provider takes a tool's name in this form. */
export function wireName(name: string): string {
  return name.replace(/[^\w-]/g, '_').slice(0, 64) || '_';
}

export function resultPart({ toolCallId, toolName, ok, result }: Outcome): ToolResultPart {
  return { type: 'tool-result', toolCallId, toolName, output: { type: ok ? 'text' : 'error-text', value: result } };
}

/** A tool that ignores the signal must not hold up the end of a run. */
function unlessAbandoned<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const abandon = (): void => {
      timer = setTimeout(() => reject(signal?.reason), GRACE_MS);
    };
    if (signal?.aborted) abandon();
    signal?.addEventListener('abort', abandon);
    work.then(resolve, reject).finally(() => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abandon);
    });
  });
}

/** llama.cpp unrolls these into a grammar, and then refuses it as too large. The input is still checked against them. */
function withoutCeilings({ jsonSchema: schema }: { jsonSchema: { maxLength?: number; maximum?: number } }): void {
  delete schema.maxLength;
  if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
}

function declare({ description, input, schema: given }: ExtraTool): ToolSet[string] {
  const whole: JSONSchema7 =
    given ?? z.toJSONSchema(input, { target: 'draft-7', io: 'input', override: withoutCeilings });
  const { $schema: _dialect, ...schema } = whole;
  return { description, inputSchema: jsonSchema(schema) };
}
