import { areaText, type Finding, listsOf, type Report, scoreText } from './report.js';

function findingText({ severity, message, rule, id, evidence, fix }: Finding, lead: string): string {
  return [
    `${lead}${severity}: ${message} (${rule}, ${id})`,
    ...evidence.map((line) => `   > ${line}`),
    `   Fix: ${fix}`,
  ].join('\n');
}

/** It ends with what to fix first, which is what stays on the screen. Lines after `>` hold the site's own text. */
export function reportText(report: Report): string {
  const { url, headline, areas, findings, fixFirst, error } = report;
  const [first, rest] = [findings.slice(0, fixFirst.length), findings.slice(fixFirst.length)];
  const card = areas.flatMap((area) => [
    `${area.area.padEnd(9)} ${areaText(area)}`,
    ...area.gaps.map((why) => `          ${why}`),
  ]);
  const sections = [
    rest.length > 0 && ['Other findings', ...rest.map((finding) => findingText(finding, '-  '))].join('\n'),
    ...(error ? [] : listsOf(report)).map(([title, items]) => [title, ...items.map((item) => `-  ${item}`)].join('\n')),
    error ? `${error.message}\n${error.fix}` : [url, ...card, `${'score'.padEnd(9)} ${scoreText(report)}`].join('\n'),
    headline,
    first.length > 0 &&
      ['Fix this first', ...first.map((finding, index) => findingText(finding, `${index + 1}. `))].join('\n'),
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}
