/** By hand, because the first use of a locale costs a check some 30 ms. */
export function grouped(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function plural(count: number, one: string, many: string = `${one}s`): string {
  return `${grouped(count)} ${count === 1 ? one : many}`;
}

/** The first few items, and how many were left out. */
export function listSome(items: readonly string[], most: number = 5): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

export function shortId(objectId: string): string {
  return objectId.slice(0, 7);
}

export function clip(text: string, most: number): string {
  const characters = [...text.slice(0, 2 * most + 2)];
  return characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : text;
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** The end of a command's output, which is where it says why it stopped. */
export function lastLines(text: string, count: number = 25): string {
  return text.trimEnd().split('\n').slice(-count).join('\n').slice(-4000);
}

/** A failure's message, less the frames inside the runner and Node. */
export function withoutStack(text: string): string {
  return text.replace(/^\s+at .*(node_modules|node:|<anonymous>\)).*\n?/gm, '');
}

/** A place in nested data, such as `keys[0].role`. */
export function keyName(path: readonly PropertyKey[]): string {
  return path
    .map((part, index) => (typeof part === 'number' ? `[${part}]` : `${index ? '.' : ''}${String(part)}`))
    .join('');
}
