import { InvalidArgumentError } from 'commander';
import { GATE_NAMES } from '../forge/model/rules.js';
import { SKILL_RULES } from '../forge/skills/rules.js';

export function listOf<T>(parse: (value: string) => T): (value: string, earlier?: T[]) => T[] {
  return (value, earlier = []) => [...earlier, parse(value)];
}

function matching(value: string, fits: boolean, expected: string): string {
  if (!fits) throw new InvalidArgumentError(`Expected ${expected}.`);
  return value;
}

export function gateName(value: string): string {
  return matching(
    value,
    GATE_NAMES.some((name) => name === value),
    `one of ${GATE_NAMES.join(', ')}`,
  );
}

export function skillRule(value: string): string {
  return matching(value, Object.hasOwn(SKILL_RULES, value), `one of ${Object.keys(SKILL_RULES).join(', ')}`);
}

export function findingId(value: string): string {
  return matching(value, /^[0-9a-f]{20}$/.test(value), "a finding's id of 20 hex digits");
}

export function actionReference(value: string): string {
  return matching(value, /^[\w.-]+\/[\w./-]+@[\w./-]+$/.test(value), 'OWNER/REPO@REF');
}

export function namedCommand(value: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name = '', command = ''] = /^([\w-]{1,40})=\s*(\S.*)$/s.exec(value) ?? [];
  matching(value, name !== '' && !Object.hasOwn(earlier, name), 'NAME=COMMAND, with each name once');
  return { ...earlier, [name]: command };
}

export function wholeNumber(least: number, most: number = Number.POSITIVE_INFINITY): (value: string) => number {
  const expected = `a whole number from ${least}${Number.isFinite(most) ? ` to ${most}` : ''}`;
  return (value) =>
    Number(matching(value, /^\d{1,15}$/.test(value) && Number(value) >= least && Number(value) <= most, expected));
}
