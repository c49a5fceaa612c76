import * as z from 'zod';
import { describeIssues } from './json.js';

const TYPES = ['string', 'number', 'integer', 'boolean', 'null', 'array', 'object'] as const;
const size = z.int().nonnegative().optional();

/** The part of JSON Schema that a contract may use. It is checked on the host, so it has no `pattern` that could hang. */
export const contractSchema: z.ZodType<object> = z.lazy(() =>
  z
    .strictObject({
      description: z.string().optional(),
      type: z.union([z.enum(TYPES), z.array(z.enum(TYPES)).min(1)]).optional(),
      enum: z
        .array(z.union([z.string(), z.number(), z.boolean(), z.null()]))
        .min(1)
        .optional(),
      anyOf: z.array(contractSchema).min(1).optional(),
      properties: z.record(z.string(), contractSchema).optional(),
      required: z.array(z.string()).optional(),
      additionalProperties: z.union([z.boolean(), contractSchema]).optional(),
      items: contractSchema.optional(),
      minimum: z.number().optional(),
      maximum: z.number().optional(),
      minLength: size,
      maxLength: size,
      minItems: size,
      maxItems: size,
    })
    .refine(({ type, anyOf, enum: values }) => (type ?? anyOf ?? values) !== undefined, 'needs type, enum or anyOf')
    .refine(
      ({ required = [], properties = {} }) => required.every((key) => Object.hasOwn(properties, key)),
      'every required key needs an entry in properties',
    ),
);

const compiled = new WeakMap<object, z.ZodType>();

/** How a value breaks a contract, or `undefined` when it keeps it. */
export function breachOf(contract: object, value: unknown): string | undefined {
  const schema = compiled.get(contract) ?? z.fromJSONSchema(contract as z.core.JSONSchema.JSONSchema);
  compiled.set(contract, schema);
  const { error } = schema.safeParse(value);
  return error && describeIssues(error);
}
