import { type Code, fieldOf, isName, partsOf } from './code.js';

/** One step of `expect(a).not.toBe(b)`. */
export interface Step {
  /** Empty where the chain starts from something other than a name. */
  name: string;
  /** Left out where the step is not called. */
  args?: Code[];
}

const CALL = /^(call|call_expression|macro_invocation|method_invocation)$/;
const MEMBER = /^(member_expression|attribute|selector_expression|field_expression|field_access|scoped_identifier)$/;
const RECEIVER = ['function', 'macro', 'object', 'operand', 'value', 'path'];

export function isCall({ type }: Code): boolean {
  return CALL.test(type);
}

/** Whether `code` is a whole chain, not the start of a longer one. */
export function isChain(code: Code): boolean {
  const isStep = (each: Code | undefined): boolean => each !== undefined && (isCall(each) || MEMBER.test(each.type));
  return isStep(code) && !(isStep(code.parent) && RECEIVER.includes(code.field));
}

export function stepsOf(chain: Code): Step[] {
  const steps: Step[] = [];
  let args: Code[] | undefined;
  for (let at: Code | undefined = chain; at !== undefined; at = fieldOf(at, ...RECEIVER)) {
    if (isCall(at)) {
      if (args !== undefined) steps.push({ name: '', args });
      args = argumentsOf(at);
      if (at.type !== 'method_invocation') continue;
    }
    const isLast = !isCall(at) && !MEMBER.test(at.type);
    const name = isLast ? at : fieldOf(at, 'property', 'attribute', 'field', 'name');
    steps.push({ name: name !== undefined && isName(name) ? name.text : '', args });
    args = undefined;
    if (isLast) break;
  }
  return steps.reverse();
}

function argumentsOf(call: Code): Code[] {
  const list = fieldOf(call, 'arguments');
  if (list !== undefined) return /^argument/.test(list.type) ? partsOf(list) : [list];
  // A macro's arguments are bare tokens, which only the commas set apart.
  const tokens = call.children.find(({ type }) => type === 'token_tree');
  const groups: Code[][] = [[]];
  for (const token of tokens?.children.slice(1, -1) ?? []) {
    if (token.text === ',') groups.push([]);
    else groups.at(-1)?.push(token);
  }
  return groups.flatMap((children) => (children.length > 1 ? [grouped(children, call)] : children));
}

function grouped(children: Code[], parent: Code): Code {
  const [{ start, line }, { end }] = [children[0] as Code, children.at(-1) as Code];
  const text = parent.text.slice(start - parent.start, end - parent.start);
  return { type: 'tokens', field: '', named: true, start, end, line, text, children, parent };
}
