import { oneLine, plural } from '../../model/words.js';

/** A repository this small is listed whole. */
const MOST_LINES = 60;

interface Place {
  files: number;
  /** Of a folder. */
  inside?: Map<string, Place>;
}

/** A map of the repository in a few lines. The largest folders are opened for as long as their entries fit. */
export function describeLayout(paths: readonly string[]): string[] {
  const root: Place = { files: 0 };
  for (const path of paths) {
    let place = root;
    for (const name of path.split('/')) {
      place.inside ??= new Map();
      const next = place.inside.get(name) ?? { files: 0 };
      place.inside.set(name, next);
      next.files += 1;
      place = next;
    }
  }
  // A crowded root keeps its folders, and leaves room to open some.
  const all = [...(root.inside ?? [])].sort(([a, one], [b, other]) => other.files - one.files || dotted(a) - dotted(b));
  const shown = new Map(paths.length > MOST_LINES ? all.slice(0, MOST_LINES / 2) : all);
  const more = all.length - shown.size;
  for (;;) {
    const [largest] = [...shown]
      .filter(([, { inside }]) => inside !== undefined && shown.size + inside.size - 1 <= MOST_LINES)
      .sort(([, one], [, other]) => other.files - one.files);
    if (largest === undefined) break;
    const [folder, { inside = [] }] = largest;
    shown.delete(folder);
    for (const [name, place] of inside) shown.set(`${folder}/${name}`, place);
  }
  const lines = [...shown].map(([path, { files, inside }]) =>
    oneLine(inside ? `${path}/ (${plural(files, 'file')})` : path),
  );
  return [...lines.sort(), ...(more > 0 ? [`And ${more} more at the root.`] : [])];
}

function dotted(name: string): number {
  return Number(name.startsWith('.'));
}
