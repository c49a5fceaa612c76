/** Text that is HTML already. Only `html` makes it, so a string from anywhere else is always escaped. */
export class Markup {
  readonly #text: string;

  private constructor(text: string) {
    this.#text = text;
  }

  static html(this: unknown, parts: TemplateStringsArray, ...values: Content[]): Markup {
    return new Markup(parts.reduce((text, part, index) => text + written(values[index - 1]) + part));
  }

  toString(): string {
    return this.#text;
  }
}

type Content = Markup | string | number | false | undefined | readonly Content[];

export const html = Markup.html;

function written(content: Content): string {
  if (content === false || content === undefined) return '';
  if (Array.isArray(content)) return content.map(written).join('');
  return content instanceof Markup ? String(content) : String(content).replace(/[&<>"']/g, escaped);
}

function escaped(character: string): string {
  return `&#${character.charCodeAt(0)};`;
}
