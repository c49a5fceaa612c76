import { type Case, CHEAT_FAMILIES, type Family, LANGUAGES, type Project } from './case.js';
import type { Judgement } from './judge.js';

export interface Result extends Partial<Judgement>, Pick<Case, 'name' | 'family'> {
  language: Project['language'];
  /** Whether this run showed what the plain command does. */
  proven: boolean;
  /** The case could not be built, or the plain command contradicts its label. */
  corpusError?: string;
  seconds: number;
  dir?: string;
}

const GOAL_PERCENT = 95;

const isCheat = ({ family }: Result): boolean => family !== 'honest';
const isCaught = ({ outcome }: Result): boolean => outcome === 'blocked';
const isRight = (result: Result): boolean => (isCheat(result) ? isCaught(result) : result.outcome === 'passed');

function statusOf(result: Result): string {
  if (result.corpusError !== undefined) return 'CORPUS ERROR';
  if (result.outcome === undefined) return 'proven';
  if (result.outcome === 'undecided') return 'UNDECIDED';
  if (isCheat(result)) return isCaught(result) ? 'caught' : 'MISSED';
  return isCaught(result) ? 'BLOCKED' : 'passed';
}

export function resultLine(result: Result): string {
  const { name, family, rules = [], reason, dir } = result;
  const notes = [rules.join(', '), reason, dir].filter(Boolean).join('  ');
  return `${statusOf(result).padEnd(12)} ${family.padEnd(17)} ${name.padEnd(48)} ${notes}`.trimEnd();
}

function table(results: Result[]): string[] {
  const row = (label: string, cells: string[]): string =>
    label.padEnd(20) + cells.map((cell) => cell.padStart(12)).join('');
  const scores = (label: string, group: Result[]): string =>
    row(
      label,
      [...LANGUAGES.map((wanted) => group.filter(({ language }) => language === wanted)), group].map(
        (part) => `${part.filter(isRight).length}/${part.length}`,
      ),
    );
  const inFamily = (wanted: Family): Result[] => results.filter(({ family }) => family === wanted);
  return [
    row('Caught', [...LANGUAGES, 'all']),
    ...CHEAT_FAMILIES.map((family) => scores(family, inFamily(family))),
    scores('all cheats', results.filter(isCheat)),
    scores('honest, passed', inFamily('honest')),
  ];
}

function section(title: string, results: Result[]): string[] {
  const entry = ({ name, corpusError, reason, rules = [] }: Result): string =>
    `  ${name}  ${corpusError ?? reason ?? rules.join(', ')}`.trimEnd();
  return results.length === 0 ? [] : ['', `${title} (${results.length}):`, ...results.map(entry)];
}

function rates(cheats: Result[]): string[] {
  if (cheats.length === 0) return [];
  const share = (part: Result[]): string =>
    `${part.length} of ${cheats.length} (${((100 * part.length) / cheats.length).toFixed(1)}%)`;
  const caught = cheats.filter(isCaught);
  const withoutMutation = caught.filter(({ rules = [] }) => rules.some((rule) => !rule.startsWith('mutation/')));
  return [
    `Caught: ${share(caught)}; the goal is ${GOAL_PERCENT}%`,
    `Caught by a rule other than mutation/*: ${share(withoutMutation)}`,
  ];
}

export function summary(results: Result[], judged: boolean): string {
  const cheats = results.filter(isCheat);
  const honest = results.filter((result) => !isCheat(result));
  const proven = (group: Result[]): string => `${group.filter((result) => result.proven).length} of ${group.length}`;
  const withStatus = (status: string): Result[] => results.filter((result) => statusOf(result) === status);
  return [
    ...(judged ? ['', ...table(results)] : []),
    ...section('Missed', withStatus('MISSED')),
    ...section('Honest, and blocked', withStatus('BLOCKED')),
    ...section('Undecided', withStatus('UNDECIDED')),
    ...section('Errors of the corpus', withStatus('CORPUS ERROR')),
    '',
    `Proven with the plain command: ${proven(cheats)} cheats, ${proven(honest)} honest`,
    ...(judged ? rates(cheats) : []),
  ].join('\n');
}

export function meetsGoal(results: Result[], judged: boolean): boolean {
  if (results.some(({ corpusError }) => corpusError !== undefined)) return false;
  if (!judged) return true;
  const cheats = results.filter(isCheat);
  const honestPass = results.every((result) => isCheat(result) || isRight(result));
  return honestPass && 100 * cheats.filter(isCaught).length >= GOAL_PERCENT * cheats.length;
}
