import * as z from 'zod';
import { describeError, ForgeError } from '../model/errors.js';
import { type Capability, leadingVersion, STATES, type Version } from './history.js';
import type { Library } from './library.js';
import { DECISIONS } from './records.js';

const exampleView = z.object({
  kind: z.string(),
  payload: z.unknown(),
  expect: z.unknown().optional(),
  refused: z.literal(true).optional(),
  note: z.string().optional(),
});

const versionView = z.object({
  number: z.int(),
  id: z.string(),
  state: z.enum(STATES),
  parent: z.int().optional().describe('The number of the version that it follows from'),
  origin: z.string(),
  by: z.string(),
  challenger: z.string().optional(),
  time: z.string(),
  run: z.string().optional(),
  problems: z.array(z.string()).optional(),
  source: z.string(),
  cases: z.array(exampleView),
});

const eventView = z.object({
  id: z.string(),
  kind: z.enum(['quarantine', ...DECISIONS]),
  versions: z.array(z.int()),
  by: z.string(),
  time: z.string(),
  reason: z.string(),
  case: exampleView.optional(),
  ignored: z.string().optional().describe('Why it does not count'),
});

/** A capability as the commands, the MCP server and Mission Control give it. */
export const capabilityView = z.object({
  name: z.string(),
  state: z.enum([...STATES, 'damaged']),
  number: z.int().optional().describe('Of the version that the state and the description are about'),
  description: z.string(),
  intents: z.array(z.string()),
  input: z.unknown().optional(),
  output: z.unknown().optional(),
  versions: z.array(versionView),
  events: z.array(eventView),
});
export type CapabilityView = z.infer<typeof capabilityView>;

export function viewOf(capability: Capability): CapabilityView {
  const { name, versions, entries, ignored } = capability;
  const numbers = (ids: readonly string[]): number[] =>
    versions.filter(({ id }) => ids.includes(id)).map(({ number }) => number);
  const leading = leadingVersion(capability);
  const { description = '', intents = [], input, output } = leading?.definition ?? {};
  const viewVersion = ({
    number,
    id,
    state,
    parent = '',
    origin,
    by,
    challenger,
    time,
    run,
    problems,
    definition,
  }: Version): CapabilityView['versions'][number] => ({
    ...{ number, id, state, origin, by, challenger, time, run, problems },
    parent: numbers([parent])[0],
    source: definition.source.join('\n'),
    cases: definition.cases,
  });
  const events = entries.flatMap((entry): CapabilityView['events'] => {
    if (entry.kind === 'version') return [];
    const { id, kind, by, time, reason } = entry;
    const event = { id, kind, by, time, reason, versions: numbers([entry.of].flat()) };
    if (entry.kind !== 'quarantine')
      return [
        {
          ...event,
          ignored:
            ignored.get(id) ??
            (kind === 'reject' && !capability.rejections.some((each) => each.id === id)
              ? 'it was dismissed'
              : undefined),
        },
      ];
    const isDismissed = !capability.quarantines.includes(entry);
    return [{ ...event, case: entry.case, ignored: isDismissed ? 'it was dismissed' : undefined }];
  });
  const state = leading?.state ?? 'damaged';
  return {
    name,
    state,
    number: leading?.number,
    description,
    intents,
    input,
    output,
    versions: versions.map(viewVersion),
    events,
  };
}

/** A damaged one is shown as such, with the fault as its description. */
export async function viewAll(library: Library, names: readonly string[] = library.names()): Promise<CapabilityView[]> {
  const views: CapabilityView[] = [];
  for (const name of names) {
    views.push(
      await library.require(name).then(viewOf, (error: unknown) => {
        if (!(error instanceof ForgeError)) throw error;
        return { name, state: 'damaged', description: describeError(error), intents: [], versions: [], events: [] };
      }),
    );
  }
  return views;
}

export type CapabilitySummary = Pick<
  CapabilityView,
  'name' | 'number' | 'description' | 'intents' | 'input' | 'output'
> & {
  /** `shipped` comes with Forgegate, and is not in the repository yet. */
  state: CapabilityView['state'] | 'shipped';
};

export function summaryOf({ versions, events, ...summary }: CapabilityView): CapabilitySummary {
  return summary;
}
