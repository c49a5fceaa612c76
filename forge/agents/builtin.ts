import type { AssistantModelMessage } from 'ai';
import type { Player, Usage } from '../model/usage.js';
import { clip, oneLine } from '../model/words.js';
import { OverBudget } from '../runs/allowance.js';
import { redact } from '../sandbox/secrets.js';
import { Caller, type Reply, Unanswered } from './caller.js';
import type { Assignment, Engine, Session, Submission } from './engine.js';
import { History } from './history.js';
import type { Model } from './model.js';
import { type ExtraTools, resultPart, Toolbox, wireName } from './toolbox.js';
import { Watch } from './watch.js';

const LAST_WORDS = 300;

interface Options {
  /** Asked once for each session. */
  modelFor(assignment: Assignment): Model;
  /** Values to hide from the model, should a tool ever come across one. */
  secrets?: readonly string[];
  /** Asked once for each session, when its work begins. */
  extraTools?(assignment: Assignment): Promise<ExtraTools>;
}

/** Forgegate's own tool loop. */
export function builtinEngine(options: Options): Engine {
  // The AI SDK prints its warnings on standard output, which `--json` needs for itself.
  globalThis.AI_SDK_LOG_WARNINGS ??= false;
  return { open: (assignment) => new Conversation(assignment, options) };
}

class Conversation implements Session {
  readonly player: Player;
  private readonly assignment: Assignment;
  private readonly options: Options;
  private readonly model: Model;
  private readonly caller: Caller;
  private readonly history: History;
  private extras: ExtraTools | undefined;
  private toolbox: Toolbox | undefined;

  constructor(assignment: Assignment, options: Options) {
    this.assignment = assignment;
    this.options = options;
    this.model = options.modelFor(assignment);
    this.caller = new Caller(this.model, assignment);
    this.history = new History(assignment.brief);
    this.player = this.caller.player;
  }

  usage(): Usage {
    return this.caller.spent;
  }

  async work(feedback?: string): Promise<Submission> {
    this.assignment.signal?.throwIfAborted();
    this.toolbox ??= await this.begin();
    if (feedback) this.history.addFeedback(feedback);
    try {
      return await this.converse(this.toolbox);
    } catch (error) {
      this.assignment.signal?.throwIfAborted();
      if (error instanceof OverBudget) return { status: 'over-budget', summary: error.message };
      if (error instanceof Unanswered) return { status: 'failed', summary: error.message };
      throw error;
    }
  }

  async close(): Promise<void> {
    await this.extras?.close();
  }

  private async begin(): Promise<Toolbox> {
    const { assignment, options, model } = this;
    if (model.notice !== undefined) assignment.onEvent({ type: 'notice', text: model.notice });
    this.extras = await options.extraTools?.(assignment);
    return new Toolbox(assignment, this.extras?.tools ?? [], options.secrets ?? []);
  }

  private async converse(toolbox: Toolbox): Promise<Submission> {
    const watch = new Watch(this.model.name);
    for (;;) {
      const answer = await this.caller.ask(this.history, toolbox.declarations);
      const { reply, usage } = answer;
      const { outcomes, submission } = await toolbox.run(reply.toolCalls, reply.finishReason === 'length');
      const { warning, stop } = submission === undefined ? watch.judge(answer, outcomes) : { stop: submission };
      this.history.add(
        {
          said: whatWasSaid(reply),
          outputTokens: usage.outputTokens,
          results: outcomes.map(resultPart),
          deeds: outcomes.map(({ deed }) => deed),
          notes: warning === undefined ? [] : [warning],
        },
        this.model.countsWholePrompt ? usage.inputTokens : undefined,
      );
      if (stop === undefined) continue;
      if (outcomes.length === 0) this.showLastWords(reply.text);
      return stop;
    }
  }

  /** Only the words tell a model that will not call tools from a server that does not recognise its calls. */
  private showLastWords(text: string): void {
    const words = clip(oneLine(redact(text, this.options.secrets ?? [])), LAST_WORDS);
    if (words !== '')
      this.assignment.onEvent({ type: 'notice', text: `The model's last reply was only text: ${words}` });
  }
}

type Part = Exclude<AssistantModelMessage['content'], string>[number];

/** The reply as a provider will take it back: they refuse blank turns, and malformed calls that they made themselves. */
function whatWasSaid(reply: Reply): AssistantModelMessage {
  // The SDK answers malformed calls itself. Those answers are dropped, since the toolbox answers every call.
  const parts = reply.response.messages.flatMap(({ role, content }) =>
    role === 'assistant' && typeof content !== 'string' ? content : [],
  );
  const content = parts.flatMap((part): Part[] => {
    if (part.type === 'text') return part.text.trim() === '' ? [] : [part];
    if (part.type !== 'tool-call') return [part];
    const isObject = typeof part.input === 'object' && part.input !== null && !Array.isArray(part.input);
    return [{ ...part, toolName: wireName(part.toolName), input: isObject ? part.input : {} }];
  });
  const isBlank = !content.some(({ type }) => type === 'text' || type === 'tool-call');
  return { role: 'assistant', content: isBlank ? [{ type: 'text', text: '(no reply)' }] : content };
}
