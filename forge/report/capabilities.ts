import type { Answer } from '../capabilities/request.js';
import type { CapabilitySummary, CapabilityView } from '../capabilities/view.js';
import { clip, oneLine, plural } from '../model/words.js';
import { inColumns } from './columns.js';

export function summariesText(summaries: readonly CapabilitySummary[]): string {
  const rows = summaries.map(({ name, number, state, description }) => [
    name,
    number === undefined ? '' : `v${number}`,
    state,
    state === 'damaged' ? description : clip(oneLine(description), 80),
  ]);
  return inColumns(rows).join('\n');
}

/** All of an answer but its result. */
export function answerText({ message, offers = [], outcome, capability, result }: Answer): string {
  const needsContract = result === undefined && ['reused', 'built', 'refused'].includes(outcome);
  const contract = needsContract
    ? [`Takes: ${JSON.stringify(capability?.input)}`, `Gives: ${JSON.stringify(capability?.output)}`]
    : [];
  return [message, ...contract, ...(offers.length > 0 ? [summariesText(offers)] : [])].join('\n');
}

/** Its versions and what happened to them, in order, then the source of one. */
export function lineageText(
  view: CapabilitySummary & Pick<CapabilityView, 'versions' | 'events'>,
  shown: number | undefined = view.number,
): string {
  const versions = view.versions.map(
    ({ number, id, state, parent, origin, by, challenger, cases, problems, time }) => ({
      time,
      lines: [
        `v${number} ${id.slice(0, 8)} ${state}: ${origin}${parent ? `, from v${parent}` : ''}, by ${oneLine(by)}, ${plural(cases.length, 'case')}${challenger ? `, challenged by ${oneLine(challenger)}` : ''}`,
        ...(problems ?? []).map((problem) => `  ${oneLine(problem)}`),
      ],
    }),
  );
  const events = view.events.map(({ id, kind, versions: about, by, reason, ignored, time, case: reported }) => ({
    time,
    lines: [
      `${[kind, id.slice(0, 8), ...about.map((number) => `v${number}`)].join(' ')}, by ${oneLine(by)}: ${oneLine(reason)}${ignored ? ` (does not count: ${ignored})` : ''}`,
      ...(reported
        ? [
            `  ${JSON.stringify(reported.payload)} must ${reported.refused ? 'be refused' : `give ${JSON.stringify(reported.expect)}`}`,
          ]
        : []),
    ],
  }));
  const history = [...versions, ...events].sort((a, b) => a.time.localeCompare(b.time)).flatMap(({ lines }) => lines);
  const source = view.versions.find(({ number }) => number === shown)?.source;
  return [
    `${view.name}: ${view.state}\n${view.description}`,
    `Answers to: ${view.intents.join('; ')}\nTakes: ${JSON.stringify(view.input)}\nGives: ${JSON.stringify(view.output)}`,
    history.join('\n'),
    ...(source === undefined ? [] : [`The source of v${shown}:\n${source}`]),
  ]
    .filter(Boolean)
    .join('\n\n');
}
