import { moduleName } from './bindings.js';
import type { Constants } from './constants.js';
import { argumentsOf, BLOCKS, CALLS, INDEXES, MEMBERS, unwrap } from './shapes.js';
import type { Syntax } from './tree.js';

const IMPORTERS =
  /^(require|(\w+\.)?createRequire\(.*\)|import|__import__|importlib\.import_module|jest\.requireActual)$/;
const GETTERS = /^(getattr|Reflect\.get)$/;
const MAX_LENGTH = 400;
const MAX_STEPS = 200;

/**
 * Spells an expression one way, whatever its imports, aliases, destructuring and computed keys:
 * after `const { env: e } = require('node:process')`, `e['A' + 'B']` is `process.env.AB`.
 */
export class Names {
  readonly #known = new Map<Syntax, string>();
  #depth = 0;

  constructor(readonly constants: Constants) {}

  of(wrapped: Syntax | undefined): string {
    if (wrapped === undefined || this.#depth > MAX_STEPS) return '';
    const node = unwrap(wrapped);
    if (!this.#known.has(node)) {
      this.#known.set(node, node.children.length === 0 ? node.text : '');
      this.#depth += 1;
      const name = this.#spell(node).replace(/^(global|window)(?=\.|$)/, 'globalThis');
      this.#depth -= 1;
      this.#known.set(node, name.replace(/^globalThis\.(?=process\b)/, '').slice(0, MAX_LENGTH));
    }
    return this.#known.get(node) ?? '';
  }

  callee(call: Syntax): string {
    const object = call.get('object');
    if (object !== undefined) return `${this.of(object)}.${call.get('name')?.text}`;
    return this.of(call.get('function', 'constructor', 'type', 'name'));
  }

  /** `object[key]`, as a member where the key is known. */
  member(object: Syntax | undefined, key: Syntax | undefined): string {
    const name = this.constants.of(key);
    return typeof name === 'string' ? `${this.of(object)}.${name}` : `${this.of(object)}[${this.of(key)}]`;
  }

  #spell(node: Syntax): string {
    const { type, children } = node;
    const constant = this.constants.of(node);
    if (constant !== undefined) return JSON.stringify(constant);
    if (type === 'identifier') {
      const bindings = this.constants.bindings.of(node);
      const first = bindings.find(({ value, suffix }) => value !== undefined || suffix !== '');
      // A variable that starts as one literal and changes has no one spelling.
      if (first === undefined || (bindings.length > 1 && this.constants.of(first.value) !== undefined))
        return node.text;
      return `${this.of(first.value)}${first.suffix}`;
    }
    if (MEMBERS.has(type) && children.length > 1) return `${this.of(children[0])}.${children.at(-1)?.text}`;
    if (INDEXES.has(type)) return this.member(children[0], children.at(-1));
    if (CALLS.has(type)) {
      const [callee, args] = [this.callee(node), argumentsOf(node)];
      const first = this.constants.of(args[0]);
      if (IMPORTERS.test(callee) && typeof first === 'string') return moduleName(first);
      if (GETTERS.test(callee)) return this.member(args[0], args[1]);
      return `${callee}(${args.map((argument) => this.of(argument)).join(',')})`;
    }
    if (BLOCKS.has(type)) return '{}';
    if (children.length === 0 || type === 'regex' || type === 'meta_property') return node.text;
    return `(${children.map((child) => this.of(child)).join(' ')})`;
  }
}
