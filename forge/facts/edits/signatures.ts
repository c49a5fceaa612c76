import { isFunction } from '../../syntax/anatomy/file.js';
import { type Code, fieldOf, partsOf, pathUp, tokensOf, within } from '../../syntax/code.js';
import { indexBy } from '../../syntax/language.js';

/**
 * How a function's callers are affected. After `extended`, an old call may still be meant to work as it did. After
 * `reshaped`, it cannot: its parameters differ, or it has become asynchronous or a property.
 */
export type SignatureChange = 'extended' | 'reshaped';

interface Signature {
  name: string;
  /** Without their types or defaults. */
  parameters: string[];
  manner: string;
  whole: string;
}

const CONSTRUCTOR = /^(constructor|__init__)$/;

/** By the function's name, or for a constructor its class's. */
export function compareSignatures(old: readonly Code[], now: readonly Code[]): Map<string, SignatureChange> {
  const before = indexBy(old.flatMap(signaturesIn), ({ name }) => [name]);
  const changes = new Map<string, SignatureChange>();
  for (const { name, parameters, manner, whole } of now.flatMap(signaturesIn)) {
    const earlier = before.get(name) ?? [];
    if (earlier.some((each) => each.whole === whole)) continue;
    const goesOn = (each: Signature): boolean =>
      each.manner === manner &&
      each.parameters.every((parameter, index) => isPlain(parameter) === isPlain(parameters[index] ?? '.'));
    changes.set(name, earlier.length === 0 || earlier.some(goesOn) ? 'extended' : 'reshaped');
  }
  return changes;
}

function isPlain(parameter: string): boolean {
  return /^\w/.test(parameter);
}

function signaturesIn(root: Code): Signature[] {
  return within(root).flatMap((node): Signature[] => {
    if (/^(type_spec|struct_item)$/.test(node.type))
      return [{ name: fieldOf(node, 'name')?.text ?? '', parameters: [], manner: '', whole: tokensOf(node).join(' ') }];
    if (!isFunction(node) && node.type !== 'constructor_declaration') return [];
    const own = (fieldOf(node, 'name') ?? fieldOf(node.parent, 'name', 'key'))?.text ?? '';
    const owner = pathUp(node).find(({ type }) => /^class(_de\w+)?$/.test(type));
    const name = CONSTRUCTOR.test(own) ? (fieldOf(owner, 'name')?.text ?? '') : own;
    const decorators = node.parent?.children.filter(({ type }) => type === 'decorator') ?? [];
    const header = tokensOf([...decorators, ...node.children.filter(({ field }) => field !== 'body')]);
    const manner = header.filter((token) => /^(async|get|(cached_)?property)$/.test(token) && token !== own).join();
    const parameters = partsOf(fieldOf(node, 'parameters')).map((parameter) => tokensOf(parameter)[0] ?? '');
    return [{ name, parameters, manner, whole: header.join(' ') }];
  });
}
