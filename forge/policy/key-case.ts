import { type Document, isAlias, isMap, isScalar, isSeq, type Scalar } from 'yaml';
import * as z from 'zod';

/**
 * Respells the document's keys as the schema has them. Keys that the user chooses, such as the names of checks, are
 * left alone. Returns a key that is now there twice, since the later would silently win.
 */
export function respellKeys(document: Document, schema: z.ZodType): Scalar | undefined {
  const visit = (given: unknown, wrapped: z.core.$ZodType): Scalar | undefined => {
    const [node, type] = [isAlias(given) ? given.resolve(document) : given, unwrap(wrapped)];
    if (isSeq(node) && type instanceof z.ZodArray)
      return node.items.map((item) => visit(item, type.element)).find(Boolean);
    if (!isMap(node)) return undefined;
    if (type instanceof z.ZodRecord && !(type.keyType instanceof z.ZodEnum))
      return node.items.map(({ value }) => visit(value, type.valueType)).find(Boolean);
    const members = membersOf(type);
    const seen = new Set<string>();
    for (const { key, value } of node.items) {
      if (!isScalar(key)) continue;
      const [name, member] = members.find(([known]) => known.toLowerCase() === String(key.value).toLowerCase()) ?? [];
      if (name === undefined || member === undefined) continue;
      key.value = name;
      const repeated = seen.has(name) ? key : visit(value, member);
      if (repeated !== undefined) return repeated;
      seen.add(name);
    }
    return undefined;
  };
  return visit(document.contents, schema);
}

function unwrap(type: z.core.$ZodType): z.core.$ZodType {
  const { def } = type._zod;
  return 'innerType' in def ? unwrap(def.innerType as z.core.$ZodType) : type;
}

function membersOf(type: z.core.$ZodType): [string, z.core.$ZodType][] {
  if (type instanceof z.ZodObject) return Object.entries(type.shape);
  if (!(type instanceof z.ZodRecord && type.keyType instanceof z.ZodEnum)) return [];
  return type.keyType.options.map((name) => [String(name), type.valueType]);
}
