import { type GenerateTextResult, generateText, type ModelMessage, type ToolSet } from 'ai';
import type { AgentRole } from '../model/roles.js';
import { addUsage, NO_USAGE, type Player, type Usage } from '../model/usage.js';
import type { Assignment, Engine, Limits, Session, Submission } from './engine.js';
import { meterStep } from './meter.js';
import type { Model } from './model.js';
import { Toolbox } from './toolbox.js';

export const DEFAULT_LIMITS: Limits = { steps: 80, tokens: 3_000_000 };

const MAX_NUDGES = 2;
const NUDGE = 'Nobody reads plain replies. Go on by calling a tool, or call submit if you have finished or must stop.';

interface Options {
  /** Asked once for each session. */
  modelFor(role: AgentRole): Model;
  limits: Limits;
  /** Values to hide from the model, should a tool ever come across one. */
  secrets?: readonly string[];
}

/** Forgegate's own tool loop. */
export function builtinEngine(options: Options): Engine {
  // The AI SDK prints its warnings on standard output, which `--json` needs for itself.
  globalThis.AI_SDK_LOG_WARNINGS ??= false;
  return { open: (assignment) => new Conversation(assignment, options) };
}

type Reply = GenerateTextResult<ToolSet, never>;

class Conversation implements Session {
  readonly player: Player;
  private readonly assignment: Assignment;
  private readonly model: Model;
  private readonly limits: Limits;
  private readonly toolbox: Toolbox;
  private readonly messages: ModelMessage[];
  private spent = NO_USAGE;
  private steps = 0;

  constructor(assignment: Assignment, options: Options) {
    this.assignment = assignment;
    this.model = options.modelFor(assignment.role);
    this.limits = options.limits;
    this.toolbox = new Toolbox(assignment, options.secrets ?? []);
    this.messages = [{ role: 'user', content: assignment.brief }];
    this.player = { engine: 'builtin', model: this.model.name, scripted: this.model.scripted };
  }

  usage(): Usage {
    return this.spent;
  }

  async work(feedback?: string): Promise<Submission> {
    if (feedback) this.messages.push({ role: 'user', content: feedback });
    let nudges = 0;
    for (;;) {
      this.assignment.signal?.throwIfAborted();
      const limit = this.limitReached();
      if (limit !== undefined) return { status: 'over-budget', summary: limit };

      const began = Date.now();
      let reply: Reply;
      try {
        reply = await this.ask();
      } catch (error) {
        this.assignment.signal?.throwIfAborted();
        return { status: 'failed', summary: this.model.explain(error) };
      }
      this.record(reply, Date.now() - began);

      if (reply.toolCalls.length > 0) {
        nudges = 0;
        const { results, submission } = await this.toolbox.run(reply.toolCalls, reply.finishReason === 'length');
        this.messages.push({ role: 'tool', content: results });
        if (submission !== undefined) return submission;
      } else if (nudges < MAX_NUDGES) {
        nudges += 1;
        this.messages.push({ role: 'user', content: NUDGE });
      } else {
        return { status: 'failed', summary: this.neverSubmitted(reply) };
      }
    }
  }

  private ask(): Promise<Reply> {
    return generateText({
      model: this.model.client,
      system: this.assignment.instructions,
      messages: this.messages,
      tools: this.toolbox.declarations,
      maxOutputTokens: this.model.maxOutputTokens,
      maxRetries: this.model.retries,
      abortSignal: this.assignment.signal,
    });
  }

  private record(reply: Reply, ms: number): void {
    // The SDK answers malformed calls itself. Those answers are dropped, since the toolbox answers every call.
    const said = reply.response.messages.filter(({ role }) => role === 'assistant');
    const sent = [this.assignment.instructions, this.toolbox.declarations, this.messages];
    const usage = meterStep(this.model, reply.usage, sent, said);
    // Some endpoints insist that turns alternate, and others refuse an empty one.
    this.messages.push(...(said.length > 0 ? said : [{ role: 'assistant' as const, content: '(no reply)' }]));
    this.steps += 1;
    this.spent = addUsage(this.spent, usage);
    this.assignment.onEvent({ type: 'model-step', player: this.player, usage, ms });
  }

  private limitReached(): string | undefined {
    const { steps, tokens } = this.limits;
    const used = this.spent.inputTokens + this.spent.outputTokens;
    const who = `The ${this.assignment.role} role`;
    if (this.steps >= steps)
      return `${who} reached its limit of ${steps} steps. Raise FORGEGATE_MAX_STEPS, or split the task.`;
    if (used >= tokens)
      return `${who} used ${used} tokens, and its limit is ${tokens}. Raise FORGEGATE_MAX_TOKENS, or split the task.`;
    return undefined;
  }

  private neverSubmitted({ finishReason }: Reply): string {
    return (
      `${this.model.name} answered ${MAX_NUDGES + 1} times in a row without calling a tool ` +
      `(finish reason: ${finishReason}). Choose a model that supports tool calls.`
    );
  }
}
