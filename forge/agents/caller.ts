import { type GenerateTextResult, generateText, type ToolSet } from 'ai';
import { addUsage, NO_USAGE, type Player, type Usage } from '../model/usage.js';
import { grouped } from '../model/words.js';
import type { Reservation } from '../runs/allowance.js';
import type { Assignment } from './engine.js';
import { classifyFailure } from './failure.js';
import { bytesOf, type History } from './history.js';
import { meterStep, worstCost } from './meter.js';
import type { Model } from './model.js';
import { patience } from './patience.js';

/** For what a provider adds to a prompt, such as its own instructions on calling tools. */
const FRAMING_TOKENS = 1500;
const LEAST_OUTPUT_TOKENS = 1024;
/** Only to decide when to compact. Code takes three to four bytes a token. */
const BYTES_PER_TOKEN = 3;
/** When the brief alone fills the room, the model must still be left what it has just read. */
const LEAST_ROOM_BYTES = 6000;

export type Reply = GenerateTextResult<ToolSet, never>;

export interface Answer {
  reply: Reply;
  usage: Usage;
  /** Whether a budget left less room for the reply than the model has. */
  wasSqueezed: boolean;
}

/** The model gave no answer, and asking again would not help. The message is for the user. */
export class Unanswered extends Error {
  override readonly name = 'Unanswered';
}

/** The only way from the loop to a model. Every request, a repeated one too, is reserved before it is sent. */
export class Caller {
  readonly player: Player;
  spent = NO_USAGE;
  private readonly model: Model;
  private readonly assignment: Assignment;
  private outputTokens: number;
  /** How large the history beyond the brief may grow. It is lowered when the provider refuses a prompt. */
  private room: number | undefined;

  constructor(model: Model, assignment: Assignment) {
    this.model = model;
    this.assignment = assignment;
    this.outputTokens = model.maxOutputTokens ?? 0;
    this.player = { engine: 'builtin', model: model.name, scripted: model.scripted };
  }

  /** Rejects with `OverBudget`, with `Unanswered`, or with the reason of the assignment's signal. */
  async ask(history: History, tools: ToolSet): Promise<Answer> {
    const { model, assignment } = this;
    const preambleBytes = bytesOf([assignment.instructions, tools]);
    const window = (model.contextTokens ?? Number.POSITIVE_INFINITY) * BYTES_PER_TOKEN;
    this.room ??= Math.max(window - preambleBytes - bytesOf(assignment.brief), LEAST_ROOM_BYTES);
    if (history.bytes() > this.room) this.compact(history, this.room);

    const mayRetry = patience(model.retries, assignment);
    for (let attempts = 1; ; attempts += 1) {
      const outcome = await this.attempt(history, tools, preambleBytes);
      if ('reply' in outcome) return outcome;
      assignment.signal?.throwIfAborted();
      const { isTooLong, isPassing, isRateLimit, headers } = classifyFailure(outcome.error);
      if (isTooLong && this.makeRoom(history)) continue;
      const why = model.explain(outcome.error, attempts);
      if (!isPassing || !(await mayRetry({ isRateLimit, headers, why }))) throw new Unanswered(why);
    }
  }

  private async attempt(history: History, tools: ToolSet, preamble: number): Promise<Answer | { error: unknown }> {
    const { model, assignment, player } = this;
    assignment.signal?.throwIfAborted();
    const input = model.scripted ? 0 : history.mostTokens(preamble) + FRAMING_TOKENS;
    const reservation = await assignment.allowance.reserve({
      player,
      inputTokens: input,
      outputTokens: this.outputTokens,
      leastOutputTokens: Math.min(LEAST_OUTPUT_TOKENS, this.outputTokens),
      worstCost: (inputTokens, outputTokens) => worstCost(model, inputTokens, outputTokens),
    });
    if (assignment.signal?.aborted) {
      await reservation.release();
      assignment.signal.throwIfAborted();
    }
    const reserved = { input, output: reservation.outputTokens };
    const began = Date.now();
    let reply: Reply;
    try {
      reply = await generateText({
        model: model.client,
        system: assignment.instructions,
        messages: history.messages(),
        tools,
        maxOutputTokens: model.scripted ? undefined : reserved.output,
        // The SDK's own retries would not be reserved.
        maxRetries: 0,
        abortSignal: assignment.signal,
      });
    } catch (error) {
      if (classifyFailure(error).isUnbilled) await reservation.release();
      else await this.settle(reservation, meterStep(model, undefined, reserved));
      return { error };
    }
    const ms = Date.now() - began;
    const metered = meterStep(model, reply, reserved);
    await this.settle(reservation, metered);
    assignment.onEvent({ type: 'model-step', player, usage: metered.usage, ms });
    return { reply, usage: metered.usage, wasSqueezed: reserved.output < this.outputTokens };
  }

  private async settle(reservation: Reservation, { usage, isAssumed }: ReturnType<typeof meterStep>): Promise<void> {
    this.spent = addUsage(this.spent, usage);
    await reservation.settle(usage);
    if (isAssumed) this.notice('did not say what a call used, so it counts as the most that it could have');
  }

  /** Each success halves something, so a provider that refuses everything is not asked for ever. */
  private makeRoom(history: History): boolean {
    const refused = history.bytes();
    if (this.compact(history, refused)) {
      this.room = Math.max(refused * 0.8, LEAST_ROOM_BYTES);
      return true;
    }
    // Some servers want room for the whole of the longest reply.
    if (this.outputTokens <= LEAST_OUTPUT_TOKENS) return false;
    this.outputTokens = Math.max(Math.floor(this.outputTokens / 2), LEAST_OUTPUT_TOKENS);
    this.notice(`has little room, so its replies are held to ${grouped(this.outputTokens)} tokens`);
    return true;
  }

  /** Down to half, since each compaction loses the cached prompt. */
  private compact(history: History, from: number): boolean {
    const shrank = history.compact(from / 2);
    if (shrank) this.notice(`had its history shortened in the ${this.assignment.role} role`);
    return shrank;
  }

  private notice(text: string): void {
    this.assignment.onEvent({ type: 'notice', text: `${this.model.name} ${text}.` });
  }
}
