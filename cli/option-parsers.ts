import { InvalidArgumentError } from 'commander';
import { GATE_NAMES } from '../forge/model/rules.js';

export function listOf(parse: (value: string) => string): (value: string, earlier?: string[]) => string[] {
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

export function findingId(value: string): string {
  return matching(value, /^[0-9a-f]{20}$/.test(value), "a finding's id of 20 hex digits");
}

export function actionReference(value: string): string {
  return matching(value, /^[\w.-]+\/[\w./-]+@[\w./-]+$/.test(value), 'OWNER/REPO@REF');
}

export function wholeNumber(least: number): (value: string) => number {
  return (value) =>
    Number(matching(value, /^\d{1,15}$/.test(value) && Number(value) >= least, `a whole number from ${least}`));
}
