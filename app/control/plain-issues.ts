import type * as z from 'zod';
import { grouped, listSome, plural } from '../../forge/model/words.js';

const TYPES: Record<string, string> = {
  string: 'text',
  int: 'a whole number',
  number: 'a number',
  array: 'a list',
  object: 'an object',
};

/** What is wrong with a field, for the person at the form. A schema's own message goes before this. */
export function plainIssue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined ? 'is missing' : `must be ${TYPES[issue.expected] ?? issue.expected}`;
    case 'too_small':
      return issue.origin !== 'number' && issue.minimum === 1
        ? 'must not be empty'
        : bounded('at least', issue.origin, issue.minimum);
    case 'too_big':
      return bounded('at most', issue.origin, issue.maximum);
    case 'invalid_value':
      return `must be one of ${issue.values.join(', ')}`;
    case 'unrecognized_keys':
      return `has no field called ${listSome(issue.keys)}`;
    default:
      return undefined;
  }
}

function bounded(side: string, origin: string, limit: number | bigint): string {
  if (origin === 'string') return `must have ${side} ${grouped(Number(limit))} characters`;
  if (origin === 'array') return `must have ${side} ${plural(Number(limit), 'item')}`;
  return `must be ${side} ${grouped(Number(limit))}`;
}
