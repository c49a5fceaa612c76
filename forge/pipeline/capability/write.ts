import { admit, type Candidate, keepFailures } from '../../capabilities/admit.js';
import { breachOf } from '../../capabilities/contract.js';
import { type Case, casesOf, type Definition, withCases } from '../../capabilities/definition.js';
import { DRAFT_FILES, readDraft } from '../../capabilities/drafts.js';
import { leadingVersion, type Version } from '../../capabilities/history.js';
import { intentKey } from '../../capabilities/intents.js';
import { canonical } from '../../capabilities/json.js';
import type { Library } from '../../capabilities/library.js';
import { prove } from '../../capabilities/prove.js';
import type { Order } from '../../capabilities/request.js';
import { ForgeError } from '../../model/errors.js';
import { quoted } from '../quoting.js';
import { reviewCapability } from './review.js';
import { orObjection, RoleStopped, sit, type Workshop } from './sitting.js';

const DEEPEST_SHAPE = 4;

const isAuthors = ({ kind }: Case): boolean => kind !== 'adversarial' && kind !== 'reported';

/**
 * Has the implementer write or repair a capability until a reviewer who comes in fresh cannot break it, or the repairs
 * run out. Each draft that fails is kept. Gives the last version.
 */
export async function writeCapability(
  workshop: Workshop,
  library: Library,
  order: Order,
  { run, secrets }: { run: string; secrets: readonly string[] },
): Promise<Version> {
  const { name, intent, payload } = order;
  const before = await library.get(name);
  const reported = before?.reported ?? [];
  const leading = before && leadingVersion(before);
  let parent: string | undefined = leading?.id;
  const mended = leading?.state === 'quarantined' ? leading.definition : undefined;
  // A model's own idea of what else it answers to would let a near miss run.
  const known = leading?.definition.intents ?? [];
  const isKnown = known.length > 0 && (intent === name || known.some((each) => intentKey(each) === intentKey(intent)));
  const intents = isKnown ? known : [...known, intent];
  const binding = without(
    [...casesOf('normal', order.examples), ...(mended?.cases.filter((each) => !isAuthors(each)) ?? [])],
    reported,
  );

  const judge = async (dir: string): Promise<{ definition?: Definition; problems: string[]; misfit?: string }> => {
    const draft = orObjection(() => readDraft(dir));
    if (draft instanceof ForgeError) return { problems: [draft.message] };
    const definition = { ...draft, intents, cases: [...without(draft.cases.filter(isAuthors), binding), ...binding] };
    const { problems } = await prove(definition, reported, { awaitsChallenge: true });
    const misfit =
      payload !== undefined && mended === undefined && breachOf(definition.input, payload)
        ? "The contract refuses the caller's payload."
        : undefined;
    return { definition, problems: misfit ? [...problems, misfit] : problems, misfit };
  };
  const test = async (dir: string): Promise<string> => (await judge(dir)).problems.join('\n') || 'All cases pass.';
  const brief = [
    `# Your task\n\n${mended ? 'Repair the capability in your folder, which got the reported cases wrong' : 'Write a capability'}.`,
    quoted('What it is for', intents.join('\n')),
    quoted('Why a person rejected an earlier version', before?.rejections.map(({ reason }) => reason).join('\n')),
    quoted(
      "The shape of the caller's payload",
      payload === undefined ? '' : JSON.stringify(shapeOf(payload, DEEPEST_SHAPE)),
    ),
    quoted(
      'Cases that it must pass. They are added for you',
      [...reported, ...binding].map((each) => JSON.stringify(each)).join('\n'),
    ),
  ]
    .filter(Boolean)
    .join('\n\n');

  let last: Version | undefined;
  return sit(
    workshop,
    { role: 'implementer', brief, files: draftFiles(mended, intents), test },
    async ({ dir, name: by, work }): Promise<Version> => {
      let feedback: string | undefined;
      for (let attempt = 0; attempt <= workshop.policy.pipeline.repairs; attempt += 1) {
        await work(feedback);
        const { definition, problems, misfit } = await judge(dir);
        if (definition !== undefined) {
          const review = problems.length === 0 ? await reviewCapability(workshop, definition, reported) : undefined;
          const cases = casesOf('adversarial', review?.examples ?? []);
          const candidate: Omit<Candidate, 'definition'> = {
            name,
            origin: 'engine',
            run,
            parent,
            challenger: review?.by,
          };
          const version = await admit(
            library,
            { ...candidate, definition: withCases(definition, cases), problems: misfit ? [misfit] : undefined },
            { by, secrets },
          );
          [last, parent] = [version, version.id];
          if (version.problems === undefined) return version;
          binding.push(...cases);
        }
        const reason = ((definition && last?.problems) || problems).join('\n');
        workshop.emit({ type: 'stage-rejected', stage: 'implement', reason });
        feedback = `Your work was turned down:\n\n${reason}\n\nMend it and submit again, or stop honestly.`;
      }
      if (last !== undefined) return last;
      throw new RoleStopped('implementer', { status: 'blocked', summary: 'It left no draft that could be read.' });
    },
  ).finally(() => last && keepFailures(library, last, 'reviewer'));
}

function without(cases: readonly Case[], others: readonly Case[]): Case[] {
  const taken = new Set(others.map(({ payload }) => canonical(payload)));
  return cases.filter(({ payload }) => !taken.has(canonical(payload)));
}

function draftFiles(mended: Definition | undefined, intents: string[]): Record<string, string> {
  const { source, cases, ...rest } = mended ?? {
    source: [],
    description: '',
    intents,
    input: {},
    output: {},
    cases: [],
  };
  const outline = JSON.stringify({ ...rest, cases: cases.filter(isAuthors) }, null, 2);
  return { [DRAFT_FILES.source]: `${source.join('\n')}\n`, [DRAFT_FILES.outline]: `${outline}\n` };
}

/** The payload may be the very data that is to be redacted, so a model is told only its keys and types. */
function shapeOf(value: unknown, depth: number): unknown {
  if (value === null) return 'null';
  if (typeof value !== 'object' || depth === 0) return typeof value;
  if (Array.isArray(value)) return value.slice(0, 1).map((inner) => shapeOf(inner, depth - 1));
  const named = Object.entries(value).filter(([key]) => /^[a-z_][a-z_-]{0,29}\d?$/i.test(key));
  return Object.fromEntries(named.slice(0, 30).map(([key, inner]) => [key, shapeOf(inner, depth - 1)]));
}
