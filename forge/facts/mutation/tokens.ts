import type { Code } from '../../syntax/code.js';

/** Begins a token that is a name, with whatever qualifies it, such as `this.items.push`. No source text holds it. */
const NAME = '\0';

const STRING = /^(string|template_string|\w*string_literal)$/;
const TYPES = /^(type_annotation|type_arguments|type_parameters)$/;
const LAYOUT = /^([(){},;'"`]|else|var|let|const|function|=>|\s*)$/;
const GROUPED =
  /^(binary_expression|(binary|boolean|comparison|not)_operator|unary_expression|ternary_expression|arguments|argument_list)$/;
const VERSION = /^v?\d+\.\d+(\.\d+)+[\w.+-]*$/;
const RAISES = /^(throw|raise|panic|bail)\b|^(return\b[^{]*?\b)?(Errorf|errors\.New|Err)\(/;

export function isName(token: string): boolean {
  return token.startsWith(NAME);
}

export function nameToken(name: string): string {
  return `${NAME}${name}`;
}

export function segmentsOf(token: string): string[] {
  return token.slice(NAME.length).split('.');
}

/** The tokens with every name alike. */
export function shapeOf(tokens: readonly string[]): string {
  return tokens.map((token) => (isName(token) ? NAME : token)).join('\n');
}

/**
 * What a piece of code says, blind to layout, quotes, types, version numbers and the wording of an error.
 * The statements within it are left out, since each is judged by itself.
 */
export function tokensOf(root: Code, isStatement: (node: Code) => boolean): string[] {
  const tokens: string[] = [];
  const raises = RAISES.test(root.text.slice(0, 200));
  const visit = (node: Code): void => {
    const { type, text, children } = node;
    if (TYPES.test(type) || (node !== root && isStatement(node))) return;
    if (/^(as|satisfies|non_null)_expression$/.test(type)) visit(children[0] as Code);
    else if (type === 'concatenated_string' && raises) tokens.push('"message');
    else if (STRING.test(type) && raises && /\w \w/.test(text)) tokens.push('"message');
    else if (STRING.test(type) && !children.some((child) => /substitution|interpolation/.test(child.type))) {
      tokens.push(stringToken(text));
    } else if (/^(\w*identifier\w*|this|self)$/.test(type) && children.length === 0) addName(node, tokens);
    else if (children.length > 0) {
      if (GROUPED.test(type)) tokens.push('(');
      for (const child of children) visit(child);
      if (GROUPED.test(type)) tokens.push(')');
    } else if (type === 'jsx_text') tokens.push(...(text.match(/\S+/g) ?? []));
    else if (!LAYOUT.test(text) && !/^string_(start|end)$/.test(type)) tokens.push(text);
  };
  visit(root);
  return tokens;
}

function addName({ type, text }: Code, tokens: string[]): void {
  const isQualified = /^(\.|::)$/.test(tokens.at(-1) ?? '') && isName(tokens.at(-2) ?? '');
  if (isQualified) tokens.push(`${tokens.splice(-2)[0]}.${text}`);
  else if (type.startsWith('shorthand_')) tokens.push(nameToken(text), ':', nameToken(text));
  else tokens.push(nameToken(text));
}

function stringToken(text: string): string {
  const content = text.replace(/^\w*("""|'''|["'`])(.*)\1$/s, '$2').replace(/\\(["'])/g, '$1');
  // Rust names a variable inside a format string.
  return VERSION.test(content) ? '"version' : `"${content.replace(/\{[a-z_]\w*(?=[:}])/g, '{').replaceAll('\r', '')}`;
}
