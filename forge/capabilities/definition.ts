import * as z from 'zod';
import { contractSchema } from './contract.js';
import { jsonValue } from './json.js';

/** Also the name of its skill, and the start of its files' names. */
export const nameSchema = z
  .string()
  .max(64)
  .regex(/^[a-z0-9]+(-[a-z0-9]+)*$/, 'expected a-z, 0-9 and single hyphens');
export const intentSchema = z
  .string()
  .trim()
  .max(300)
  .regex(/[\p{L}\d]/u, 'expected some words');

const exampleShape = {
  payload: jsonValue,
  expect: z.unknown().optional().describe('The right result'),
  refused: z.literal(true).optional().describe('In place of `expect`: the payload must be refused'),
  note: z.string().max(500).optional(),
};
const ONE_ANSWER = [
  ({ expect, refused }: { expect?: unknown; refused?: true }): boolean => (expect === undefined) === (refused === true),
  'expected either `expect` or `refused: true`',
] as const;

export const exampleSchema = z.strictObject(exampleShape).refine(...ONE_ANSWER);
export const examplesSchema = z.array(exampleSchema).max(100);
export const caseSchema = z
  .strictObject({ kind: z.enum(['normal', 'edge', 'contract', 'adversarial', 'reported']), ...exampleShape })
  .refine(...ONE_ANSWER);

/** All of a capability but its source: a draft's capability.json. */
export const outlineSchema = z.strictObject({
  description: z.string().trim().min(1).max(900),
  intents: z.array(intentSchema).min(1).max(20),
  input: contractSchema,
  output: contractSchema,
  cases: z.array(caseSchema).max(500),
});
/** The source is kept as its lines, so that a pull request shows it as code. */
export const definitionSchema = outlineSchema.extend({ source: z.array(z.string()) });

export type Example = z.infer<typeof exampleSchema>;
export type Case = z.infer<typeof caseSchema>;
export type Definition = z.infer<typeof definitionSchema>;

export function linesOf(source: string): string[] {
  return source.trimEnd().split(/\r?\n/);
}

export function casesOf(kind: Case['kind'], examples: readonly Example[]): Case[] {
  return examples.map((example) => ({ ...example, kind }));
}

export function withCases(definition: Definition, cases: readonly Case[]): Definition {
  return { ...definition, cases: [...definition.cases, ...cases] };
}
