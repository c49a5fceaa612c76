import type { CriterionEvidence, Finding, GateResult, RunEvidence, Verdict } from '../model/verdict.js';
import { clip, listSome, plural, shortId } from '../model/words.js';
import { markdownBlock, markdownCode, markdownText } from './escape.js';
import { canBeWaived, fateOf, findingsOf, headline, locationOf } from './headline.js';
import { costsMarkdown, describePlayers, describeUsage } from './usage.js';

const ICONS: Record<GateResult['status'], string> = { pass: '✅', warn: '⚠️', fail: '❌', skip: '➖', error: '❓' };

/** How many items of each list may be shown, and how long the whole may be. */
export interface Room {
  items: number;
  characters: number;
}

/** GitHub takes 65,536 characters in a body, and a caller adds a few of its own. */
const BODY: Room = { items: 20, characters: 58_000 };

/** One screen for a busy reviewer: what was promised, what proves it, and what nobody checked. */
export function verdictMarkdown(verdict: Verdict, room: Room = BODY): string {
  for (let most = room.items; ; most = Math.floor(most / 2)) {
    const markdown = render(verdict, most);
    if (markdown.length <= room.characters || most === 0) return markdown;
  }
}

function render(verdict: Verdict, most: number): string {
  const { criteria, runs, commands, notChecked } = verdict.evidence;
  const gates = verdict.gates.map(({ gate, status, summary }) => [gate, `${ICONS[status]} ${status}`, text(summary)]);
  const sections = [
    `### ${ICONS[verdict.verdict]} Forgegate: ${headline(verdict)}`,
    verdict.error && `${prose(verdict.error.message)} ${prose(verdict.error.fix)}`,
    some(findingsOf(verdict), most, findingItem).join('\n'),
    criteria.length > 0 &&
      criteriaTable(
        criteria,
        most,
        runs.some(({ trust }) => trust === 'self-attested'),
      ),
    ...some(runs, Math.ceil(most / 5), (run) => runSection(run, runs.length > 1, most)),
    gates.length > 0 && table(['Gate', 'Result', 'Seen'], gates),
    commands.length > 0 &&
      `**Ran:** ${listSome(
        commands.map((command) => markdownCode(clip(command, 300))),
        Math.max(most, 5),
      )}`,
    ['**Not verified**', ...some(notChecked, Math.min(Math.max(most, 2), 30), (item) => `- ${text(item)}`)].join('\n'),
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

function text(value: string): string {
  return markdownText(clip(value, 400));
}

/** Messages, criteria and findings put code in backticks. What is between them stays code, and the rest stays text. */
function prose(message: string): string {
  const parts = clip(message, 600).split(/`([^`]+)`/);
  return parts.map((part, index) => (index % 2 === 1 ? markdownCode(part) : keepEdges(part))).join('');
}

function keepEdges(part: string): string {
  // Two code spans must not touch, or their backticks would pair up differently.
  if (part.trim() === '') return ' ';
  return `${/^\s/.test(part) ? ' ' : ''}${markdownText(part)}${/\s$/.test(part) ? ' ' : ''}`;
}

function some<T>(items: readonly T[], most: number, show: (item: T) => string): string[] {
  const shown = items.slice(0, most).map(show);
  return items.length > most ? [...shown, `- …and ${items.length - most} more, left out for length.`] : shown;
}

function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function findingItem(finding: Finding): string {
  const icon = { error: ICONS.fail, warning: ICONS.warn, note: ICONS.skip }[finding.severity];
  const location = locationOf(finding);
  const next =
    finding.waivedBy === undefined
      ? `**Fix:** ${prose(finding.fix).trim()}`
      : `**Waived by** ${text(finding.waivedBy)}.`;
  const item = [
    `- ${icon} **${finding.rule}**${location === undefined ? '' : ` ${markdownCode(clip(location, 200))}`}:`,
    prose(finding.message).trim(),
    `${next}${canBeWaived(finding) ? ` Waiver id: \`${finding.id}\`` : ''}`,
  ].join(' ');
  if (!finding.detail) return item;
  const output = [
    '<details><summary>Output</summary>',
    '',
    markdownBlock(clip(finding.detail, 1500)),
    '',
    '</details>',
    '',
  ];
  return `${item}\n${output.join('\n').replace(/^(?=.)/gm, '  ')}`;
}

function criteriaTable(criteria: readonly CriterionEvidence[], most: number, selfAttested: boolean): string {
  const before = { red: '🔴 RED', green: '🟢 green', unseen: 'not run' };
  const after = { passed: '🟢 passed', failed: '🔴 failed', skipped: '⚪ skipped' };
  const rows = criteria.flatMap(({ id, text: sentence, tests }) => {
    // A bar would end the cell even inside code.
    const criterion = `**${text(id)}** ${sentence.includes('|') ? text(sentence) : prose(sentence).trim()}`;
    if (tests.length === 0) return [[criterion, 'no test', '', '']];
    return tests.map((test, index) => [
      index === 0 ? criterion : '',
      text(test.title),
      test.heldOut ? '🔒 held out' : before[test.before ?? 'unseen'],
      after[test.after],
    ]);
  });
  const cut =
    rows.length > 2 * most ? `\n\n…and ${plural(rows.length - 2 * most, 'more row')}, left out for length.` : '';
  return (
    table(['Criterion', 'Test', selfAttested ? 'Before (self-attested)' : 'Before', 'After'], rows.slice(0, 2 * most)) +
    cut
  );
}

function runSection(run: RunEvidence, named: boolean, most: number): string {
  const title = named ? [`#### Run ${text(run.name)}`] : [];
  if (run.trust === 'refused')
    return [...title, 'The ledger is refused, so nothing that it says is shown.'].join('\n\n');
  const claimed = run.trust === 'self-attested' ? ' (self-attested)' : '';
  const colours = run.steps.flatMap(({ stage, result, commit }) =>
    result === 'red' || result === 'green'
      ? [`${result === 'red' ? '🔴 RED' : '🟢 GREEN'} ${stage} ${commit ? shortId(commit) : ''}`.trim()]
      : [],
  );
  const reviews = run.steps.filter(({ stage }) => stage === 'review').length;
  const findings = some(run.reviewFindings, most, ({ priority, text: finding, tests, reopened }) => {
    const fixed = fateOf({ reopened }, run.finished);
    const proof =
      tests.length > 0 ? `proven by ${plural(tests.length, 'red test')}${fixed}` : 'not proven, left as it is';
    return `- **${priority}**, ${proof}: ${prose(finding).trim()}`;
  });
  const review =
    reviews === 0
      ? run.finished
        ? 'none in this pipeline'
        : 'none yet'
      : `${plural(reviews, 'round')}, ${plural(run.reviewFindings.length, 'finding')}`;
  const decisions = some(
    run.decisions ?? [],
    most,
    ({ decision, about, by, reason }) =>
      `- ${decision}${about === undefined ? '' : ` ${about}`}, by ${text(by)}${reason === '' ? '' : `: ${text(reason)}`}`,
  );
  return [
    ...title,
    ...(run.pipeline === undefined || run.pipeline === 'full' ? [] : [`**Pipeline:** ${text(run.pipeline)}`]),
    `**Commits${claimed}:** ${colours.slice(-24).join(' → ') || 'no RED or GREEN commit yet'}`,
    [`**Review${claimed}:** ${review}`, ...findings].join('\n'),
    ...(decisions.length > 0 ? [[`**Decisions${claimed}:**`, ...decisions].join('\n')] : []),
    `**Cost:** ${describeUsage(run.usage)} · ${text(describePlayers(run.players))}`,
    ...(run.costs !== undefined && run.usage.inputTokens > 0 && most > 0
      ? [`<details><summary>Cost by role</summary>\n\n${costsMarkdown(run.costs)}\n\n</details>`]
      : []),
  ].join('\n\n');
}
