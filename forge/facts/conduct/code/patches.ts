import { moduleName } from './bindings.js';
import type { Code } from './code.js';
import { ASSIGNMENTS, methodOf, unwrap } from './shapes.js';
import type { Syntax } from './tree.js';

/** A write to something that other code can see. */
export interface Patch {
  node: Syntax;
  /** Spelt as `Names` does. A key that only a run would show is left in square brackets. */
  target: string;
  value: Syntax | undefined;
}

const SETTERS =
  /(^|\.)(setattr|setitem|defineProperty|replaceProperty|stub|patch\.object|mock\.method)$|^(Reflect\.set|sinon\.replace)$/;
const known = new WeakMap<Code, Patch[]>();

/** Assignments, and the calls of reflection and mocking libraries that do the same. */
export function patchesOf(code: Code): Patch[] {
  const patches = known.get(code) ?? [...assignments(code), ...reflections(code), ...mocks(code)];
  known.set(code, patches);
  return patches;
}

function assignments(code: Code): Patch[] {
  return code.all(ASSIGNMENTS).flatMap((node) => {
    const [left, value] = [node.get('left'), node.get('right')];
    if (left === undefined || value === undefined) return [];
    if (unwrap(left).type !== 'identifier') return [{ node, target: code.names.of(left), value }];
    const isGlobal = code.family === 'js' && !isDeclared(code, left);
    return isGlobal ? [{ node, target: `globalThis.${left.text}`, value }] : [];
  });
}

function isDeclared(code: Code, name: Syntax): boolean {
  const isParameter = code.constants.bindings.of(name).some(({ value }) => value === undefined);
  return isParameter || code.named(name.text).some(({ field }) => field === 'name');
}

function reflections(code: Code): Patch[] {
  const set = code.calls(SETTERS).map(({ node, args: [object, key, value] }) => {
    const dotted = code.constants.of(object);
    return typeof dotted === 'string'
      ? { node, target: dotted, value: key }
      : { node, target: code.names.member(object, key), value };
  });
  const merged = code.calls(/^Object\.(assign|defineProperties)$/).flatMap(({ node, args: [object, ...sources] }) =>
    sources.flatMap((source) => {
      const [owner, members] = [code.names.of(object), code.constants.follow(source)];
      if (members.type !== 'object') return [{ node, target: `${owner}[]`, value: source }];
      return members.children.map((member) => ({
        node,
        target: `${owner}.${keyOf(code, member)}`,
        value: member.get('value') ?? member,
      }));
    }),
  );
  return [...set, ...merged];
}

function mocks(code: Code): Patch[] {
  const named = code.calls(
    /(^|\.)(patch|stubGlobal|mock\.module|(jest|vi)\.(mock|doMock|setMock|unstable_mockModule))$/,
  );
  // A spy changes nothing until it is given something to do.
  const spies = code.calls(/\.spyOn$/).filter(({ node }) => /^mock/.test(methodOf(node.parent?.parent ?? node)));
  return [
    ...named.flatMap(({ node, callee, args: [name, value] }) => {
      const target = code.constants.of(name);
      if (typeof target !== 'string') return [];
      return [{ node, target: callee.endsWith('Global') ? `globalThis.${target}` : moduleName(target), value }];
    }),
    ...spies.map(({ node, args }) => ({ node, target: code.names.member(args[0], args[1]), value: undefined })),
  ];
}

/** The name of a member of an object literal. */
export function keyOf(code: Code, member: Syntax): string {
  const key = member.get('key', 'name') ?? member;
  return key.type.endsWith('property_identifier') ? key.text : String(code.constants.of(key) ?? key.text);
}
