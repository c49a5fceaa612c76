import type { AssistantModelMessage, ModelMessage, ToolResultPart } from 'ai';
import { clip, oneLine, plural } from '../model/words.js';
import { keepEnds } from '../sandbox/output.js';

const SMALLEST_RESULT_BYTES = 1000;
const MOST_DIGEST_BYTES = 12_000;
const MOST_REMARK_CHARACTERS = 400;

/** One reply and all that answered it. Turns are kept or dropped whole, so that no call loses its result. */
export interface Turn {
  said: AssistantModelMessage;
  /** As the provider counted them. Reasoning that `said` holds only by reference may be read back in as input. */
  outputTokens: number;
  results: ToolResultPart[];
  /** Each call in a few words. */
  deeds: string[];
  /** From Forgegate to the model, after the results. */
  notes: string[];
}

export function bytesOf(content: unknown): number {
  return Buffer.byteLength(JSON.stringify(content));
}

/**
 * What the model is sent. Between compactions it only grows at its end, which is what a prompt cache needs.
 * Compaction calls no model: it costs nothing, cannot fail, and works when the history no longer fits in one.
 */
export class History {
  private readonly brief: string;
  private turns: Turn[] = [];
  /** What the dropped turns did. It holds no tool's output, which would gain the standing of the user's words. */
  private digest: string[] = [];
  private dropped = 0;
  private feedback: { text: string; turn: Turn | undefined } | undefined;
  /** The provider's own count of the prompt that ended before turn number `turns`. */
  private counted: { tokens: number; turns: number } | undefined;

  constructor(brief: string) {
    this.brief = brief;
  }

  messages(): ModelMessage[] {
    const opening = [this.brief, ...this.recap()].map((content) => ({ role: 'user' as const, content }));
    return [...opening, ...this.turns.flatMap(messagesOf)];
  }

  /** `promptTokens` is the size of the prompt that this turn answered, if the provider can be relied on for it. */
  add(turn: Turn, promptTokens?: number): void {
    this.counted = promptTokens === undefined ? undefined : { tokens: promptTokens, turns: this.turns.length };
    this.turns.push(turn);
  }

  /** The controller's latest reasons for turning the work down outlive every compaction. */
  addFeedback(text: string): void {
    const turn = this.turns.at(-1);
    if (turn === undefined) this.counted = undefined;
    turn?.notes.push(text);
    this.feedback = { text, turn };
  }

  /** No token is shorter than a byte, so bytes bound whatever the provider has not counted yet. */
  mostTokens(preambleBytes: number): number {
    const uncounted = this.turns.slice(this.counted?.turns ?? 0);
    const reasoning = uncounted.reduce((sum, turn) => sum + turn.outputTokens, 0);
    return this.counted === undefined
      ? preambleBytes + bytesOf(this.messages()) + reasoning
      : this.counted.tokens + bytesOf(uncounted.flatMap(messagesOf)) + reasoning;
  }

  /** Of all but the brief. */
  bytes(): number {
    return bytesOf(this.messages().slice(1));
  }

  /** Shrinks all but the brief towards `target` bytes, and says whether it became any smaller. */
  compact(target: number): boolean {
    const before = this.bytes();
    const saved = { turns: this.turns, digest: this.digest, dropped: this.dropped };
    while (this.turns.length > 1 && this.bytes() > target) this.dropOldest(target);
    for (let most = target; most >= SMALLEST_RESULT_BYTES && this.bytes() > target; most /= 2) this.clipResults(most);
    if (this.bytes() > target) this.clipResults(SMALLEST_RESULT_BYTES);
    // The model has not read the last turn's results yet, so it goes only when its own calls are what is too large.
    if (this.bytes() >= before && this.turns.some(({ said }) => bytesOf(said) > target)) this.dropOldest(target);
    const shrank = this.bytes() < before;
    if (shrank) this.counted = undefined;
    else Object.assign(this, saved);
    return shrank;
  }

  private dropOldest(target: number): void {
    const [{ said, deeds }, ...rest] = this.turns as [Turn, ...Turn[]];
    const parts = typeof said.content === 'string' ? [] : said.content;
    const remark = oneLine(parts.flatMap((part) => (part.type === 'text' ? part.text : [])).join(' '));
    const digest = [...this.digest, ...(remark ? [`You said: ${clip(remark, MOST_REMARK_CHARACTERS)}`] : []), ...deeds];
    while (digest.length > 0 && bytesOf(digest) > Math.min(target / 3, MOST_DIGEST_BYTES)) digest.shift();
    [this.turns, this.digest] = [rest, digest];
    this.dropped += 1;
  }

  private clipResults(most: number): void {
    this.turns = this.turns.map((turn) => ({ ...turn, results: turn.results.map((part) => clipped(part, most)) }));
  }

  private recap(): string[] {
    const { feedback } = this;
    const isShown = this.turns.some(({ said }) => said === feedback?.turn?.said);
    const digest =
      `To save room, your first ${plural(this.dropped, 'reply', 'replies')} and their results are left out. Your ` +
      `changes are still in the files: read again what you need. The latest of what you did then:\n` +
      this.digest.map((line) => `- ${line}`).join('\n');
    return [...(this.dropped > 0 ? [digest] : []), ...(feedback === undefined || isShown ? [] : [feedback.text])];
  }
}

function messagesOf({ said, results, notes }: Turn): ModelMessage[] {
  return [
    said,
    ...(results.length > 0 ? [{ role: 'tool' as const, content: results }] : []),
    ...notes.map((content) => ({ role: 'user' as const, content })),
  ];
}

function clipped(part: ToolResultPart, most: number): ToolResultPart {
  const { output } = part;
  if (output.type !== 'text' && output.type !== 'error-text') return part;
  // The margin is for the mark of an earlier cut, which must not be cut again and again.
  if (Buffer.byteLength(output.value) <= most + 100) return part;
  return { ...part, output: { ...output, value: keepEnds(output.value, Math.floor(most)) } };
}
