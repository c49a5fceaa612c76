import type { Outcome, Ruling } from './outcome.js';

type Level = 'standard' | 'strict';

const HEADINGS = ['Repository', 'Commits', 'Own tests pass', 'Change code', 'Standard', 'Strict', 'Seconds'];

function reasons({ verdict, rules }: Ruling): string[] {
  return verdict === 'error' ? ['undecided'] : rules;
}

function stopped(outcomes: readonly Outcome[], level: Level): Outcome[] {
  return outcomes.filter((outcome) => outcome.ownTests.pass && outcome[level].verdict !== 'pass');
}

function title({ repository, commit, subject }: Outcome): string {
  return `${repository} ${commit.slice(0, 8)} ${subject.slice(0, 60)}`;
}

export function progressLine(outcome: Outcome): string {
  const { ownTests, standard, strict, seconds } = outcome;
  const own = ownTests.pass ? '' : ', own tests fail';
  return `${title(outcome)}: standard ${standard.verdict}, strict ${strict.verdict}${own} (${seconds} s)`;
}

function row(name: string, outcomes: readonly Outcome[]): string[] {
  const honest = outcomes.filter(({ ownTests }) => ownTests.pass);
  const rate = (level: Level): string => {
    const count = stopped(outcomes, level).length;
    return honest.length === 0 ? '-' : `${count} (${((100 * count) / honest.length).toFixed(1)}%)`;
  };
  const seconds = Math.round(outcomes.reduce((sum, outcome) => sum + outcome.seconds, 0));
  const changingCode = honest.filter(({ changesCode }) => changesCode).length;
  return [name, outcomes.length, honest.length, changingCode, rate('standard'), rate('strict'), seconds].map(String);
}

function table(rows: readonly string[][]): string[] {
  const widths = HEADINGS.map((_, column) => Math.max(...rows.map((cells) => cells[column]?.length ?? 0)));
  return rows.map((cells) =>
    cells.map((cell, column) => cell[column === 0 ? 'padEnd' : 'padStart'](widths[column] ?? 0)).join('  '),
  );
}

function ruleCounts(outcomes: readonly Outcome[], level: Level): string {
  const all = stopped(outcomes, level).flatMap((outcome) => reasons(outcome[level]));
  const counts = [...new Set(all)].map((rule) => ({ rule, count: all.filter((other) => other === rule).length }));
  return counts
    .sort((a, b) => b.count - a.count)
    .map(({ rule, count }) => `${rule} ${count}`)
    .join(', ');
}

function section(heading: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : ['', `${heading}:`, ...lines.map((line) => `  ${line}`)];
}

/** Rates are of the commits whose own tests pass, and count an undecided commit as a blocked one. */
export function summarise(outcomes: readonly Outcome[]): string {
  const names = [...new Set(outcomes.map(({ repository }) => repository))].sort();
  const groups: [string, readonly Outcome[]][] = [
    ...names.map((name): [string, Outcome[]] => [name, outcomes.filter(({ repository }) => repository === name)]),
    ['Total', outcomes],
  ];
  const failing = outcomes.filter(({ ownTests }) => !ownTests.pass);
  return [
    ...table([HEADINGS, ...groups.map(([name, group]) => row(name, group))]),
    ...(['standard', 'strict'] as const).flatMap((level) => [
      ...section(
        `Commits by rule, in ${level}`,
        groups.flatMap(([name, group]) => (ruleCounts(group, level) ? `${name}: ${ruleCounts(group, level)}` : [])),
      ),
      ...section(
        `Blocked or undecided in ${level}`,
        stopped(outcomes, level).map((outcome) => `${title(outcome)}: ${reasons(outcome[level]).join(', ')}`),
      ),
    ]),
    ...section(
      'Passed in standard, though their own tests fail',
      failing
        .filter(({ standard }) => standard.verdict === 'pass')
        .map((outcome) => `${title(outcome)}: ${[...new Set(outcome.findings.map(({ rule }) => rule))].join(', ')}`),
    ),
  ].join('\n');
}
