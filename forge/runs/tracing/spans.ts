import {
  type Attributes,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  trace,
} from '@opentelemetry/api';
import type { RunEvent } from '../../model/events.js';
import { AGENT_ROLES, isStop } from '../../model/roles.js';
import { runNumber } from '../../model/run-folder.js';
import type { BookedRun } from '../books.js';

/** Neither method throws or waits. */
export interface Tracing {
  record(event: RunEvent): void;
  close(): void;
}

type EventOf<Type> = Extract<RunEvent, { type: Type }>;

/** Where the conventions' name for a provider is not ours. */
const PROVIDER_NAMES = new Map([
  ['google', 'gcp.gemini'],
  ['mistral', 'mistral_ai'],
  ['xai', 'x_ai'],
]);

const FAULTS: readonly string[] = ['blocked', 'over-budget', 'failed', 'interrupted', 'fail'];

/**
 * A run's events as spans, under the GenAI conventions. Only names, counts and results go out: no title, reason,
 * command or argument, nor the run's name, which is made from its title.
 */
export class RunSpans {
  readonly #tracer: Tracer;
  readonly #id: string;
  readonly #run: Span;
  #stage: Span | undefined;

  constructor(tracer: Tracer, { id, name, pipeline, repository }: BookedRun) {
    this.#tracer = tracer;
    this.#id = id;
    this.#run = this.#start(undefined, `invoke_workflow ${pipeline}`, {
      'gen_ai.operation.name': 'invoke_workflow',
      'gen_ai.workflow.name': pipeline,
      'forgegate.run.number': runNumber(name),
      'forgegate.repository': `${repository.host}/${repository.id}`,
    });
  }

  record(event: RunEvent): void {
    if (event.type === 'run-started') this.#run.setAttribute('forgegate.run.resumed', event.resumed);
    else if (event.type === 'stage-started') this.#startStage(event);
    else if (event.type === 'model-step') this.#modelCall(event);
    else if (event.type === 'tool-call') this.#toolCall(event);
    else if (event.type === 'stage-rejected') this.#stage?.addEvent('forgegate.stage.rejected');
    else if (event.type === 'stage-sealed') this.#endStage(event.result);
    else if (event.type === 'decided') this.#decided(event);
    else if (event.type === 'run-ended') this.end(event.outcome);
  }

  end(outcome: string = 'interrupted'): void {
    this.#endStage(outcome);
    if (this.#run.isRecording()) finish(this.#run, 'forgegate.run.outcome', outcome);
  }

  #startStage({ stage, role }: EventOf<'stage-started'>): void {
    this.#endStage(undefined);
    const agent = AGENT_ROLES.find((name) => name === role);
    this.#stage = this.#start(this.#run, agent === undefined ? stage : `invoke_agent ${agent}`, {
      'forgegate.stage': stage,
      ...(agent !== undefined && { 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.agent.name': agent }),
    });
  }

  #endStage(result: string | undefined): void {
    if (this.#stage !== undefined) finish(this.#stage, 'forgegate.stage.result', result);
    this.#stage = undefined;
  }

  #decided({ decision, about }: EventOf<'decided'>): void {
    this.#run.addEvent('forgegate.decision', {
      'forgegate.decision': decision,
      ...(about && { 'forgegate.about': about }),
    });
    if (isStop(decision)) this.#endStage(decision);
  }

  #modelCall({ player, usage, ms }: EventOf<'model-step'>): void {
    const [, prefix = player.engine, id = player.model] = /^([^/]+)\/(.+)$/.exec(player.model) ?? [];
    const model = asName(id);
    const provider = { 'gen_ai.provider.name': PROVIDER_NAMES.get(prefix) ?? asName(prefix) };
    this.#stage?.setAttributes(provider);
    const attributes = {
      ...provider,
      'gen_ai.operation.name': 'chat',
      'gen_ai.request.model': model,
      'gen_ai.usage.input_tokens': usage.inputTokens,
      'gen_ai.usage.cache_read.input_tokens': usage.cachedTokens,
      'gen_ai.usage.output_tokens': usage.outputTokens,
      'forgegate.cost.usd': usage.cost ?? undefined,
      'forgegate.engine': asName(player.engine),
      'forgegate.scripted': player.scripted,
    };
    this.#start(this.#stage ?? this.#run, `chat ${model}`, attributes, ms, SpanKind.CLIENT).end();
  }

  #toolCall({ tool, ok, ms }: EventOf<'tool-call'>): void {
    const attributes = { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': asName(tool) };
    const span = this.#start(this.#stage ?? this.#run, `execute_tool ${asName(tool)}`, attributes, ms);
    if (!ok) markFailed(span, 'tool_error');
    span.end();
  }

  #start(parent: Span | undefined, name: string, own: Attributes, msAgo = 0, kind = SpanKind.INTERNAL): Span {
    const attributes = { ...own, 'gen_ai.conversation.id': this.#id };
    const context = parent === undefined ? ROOT_CONTEXT : trace.setSpan(ROOT_CONTEXT, parent);
    return this.#tracer.startSpan(name, { kind, attributes, startTime: new Date(Date.now() - msAgo) }, context);
  }
}

function finish(span: Span, attribute: string, result: string | undefined): void {
  if (result !== undefined) span.setAttribute(attribute, result);
  if (result !== undefined && FAULTS.includes(result)) markFailed(span, result);
  span.end();
}

function markFailed(span: Span, type: string): void {
  span.setAttribute('error.type', type).setStatus({ code: SpanStatusCode.ERROR });
}

/** A model can call a tool by any name, and so could put a sentence there. */
function asName(text: string): string {
  return /^[\w.:@/[\]-]{1,100}$/.test(text) ? text : '_OTHER';
}
