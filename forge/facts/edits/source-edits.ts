import { type Code, isName, leavesOf, parseCode, tokenOf } from '../../syntax/code.js';
import { importsOf } from '../../syntax/imports.js';
import { splitInlineTests } from '../../syntax/inline-tests.js';
import { grammarOf } from '../../syntax/parser.js';
import { gains } from './renamed-names.js';
import type { Sides } from './sides.js';
import { compareSignatures, type SignatureChange } from './signatures.js';

/** What the change does to the code under test. */
export interface SourceEdits {
  /** The files that may behave otherwise: more than layout, comments, names or their place has changed. */
  behaviour: string[];
  /** The leaves of the changed files, before and after. */
  old: Code[];
  now: Code[];
  /** The names that the changed files did not hold before. */
  newNames: Set<string>;
  /** The names that they use less often than before. */
  rarerNames: Set<string>;
  signatures: Map<string, SignatureChange>;
}

const BESIDE_THE_PRODUCT =
  /(^|\/)(docs?|examples?|scripts|bench(marks?|es)?|tools|website|demos?|\.[^/]+)\/|(^|\/)(\.[^/]*|[A-Z_-]+|[^/]*\.config\.\w+|setup\.py|requirements[^/]*)$|\.(md|mdx|rst|adoc|txt|png|jpe?g|gif|svg|ico|lock|pyi|d\.[cm]?ts)$/;
const VERSION = /^"v?\d+\.\d+\.\d+[\w.+-]*"$/;
/** A bundle or a generated table. It takes seconds to parse, and nobody renames anything in it by hand. */
const MAX_PARSED = 400_000;

export async function readSourceEdits({ change, source }: Sides): Promise<SourceEdits> {
  const edits: SourceEdits = {
    behaviour: [],
    old: [],
    now: [],
    newNames: new Set(),
    rarerNames: new Set(),
    signatures: new Map(),
  };
  const outlines = { old: [] as string[], now: [] as string[] };
  const roots = { old: [] as Code[], now: [] as Code[] };
  const differing: string[] = [];
  for (const { path } of source.filter((file) => !BESIDE_THE_PRODUCT.test(file.path))) {
    const isCode = grammarOf(path) !== undefined;
    const texts = isCode ? [await change.mergeBaseFiles.read(path), await change.headFiles.read(path)] : [];
    if (!isCode || texts.some((text = '') => text.length > MAX_PARSED)) {
      edits.behaviour.push(path);
      continue;
    }
    const [old, now] = [await readSide(path, texts[0]), await readSide(path, texts[1])];
    edits.old = edits.old.concat(old.leaves);
    edits.now = edits.now.concat(now.leaves);
    if (old.outline.join() === now.outline.join()) continue;
    differing.push(path);
    roots.old.push(...old.roots);
    roots.now.push(...now.roots);
    outlines.old.push(...old.outline);
    outlines.now.push(...now.outline);
  }
  const [oldNames, names] = [namesIn(edits.old), namesIn(edits.now)];
  edits.newNames = new Set([...names].filter((name) => !oldNames.has(name)));
  edits.rarerNames = new Set([...gains(edits)].flatMap(([name, gain]) => (gain < 0 ? [name] : [])));
  edits.signatures = compareSignatures(roots.old, roots.now);
  // A name that only one side declares may be the other's under a new spelling. `lower` to `casefold` is no rename.
  const declared = namesIn([...edits.old, ...edits.now].filter(isDeclaring));
  const mayBeRenamed = (name: string): boolean => declared.has(name) && oldNames.has(name) !== names.has(name);
  const blind = (outline: string[]): string =>
    outline
      .map((item) => item.replace(/«(.*?)»/g, (all, name) => (mayBeRenamed(name) ? '«»' : all)))
      .sort()
      .join('\n');
  if (blind(outlines.old) !== blind(outlines.now)) edits.behaviour.push(...differing);
  return edits;
}

function isDeclaring({ field, parent }: Code): boolean {
  if (
    parent === undefined ||
    /^(method_invocation|keyword_argument|scoped_identifier|binary_\w+|\w+_operator)$/.test(parent.type)
  )
    return false;
  const isAssigned = parent.field === 'left' && /assignment|declaration|range|for_/.test(parent.parent?.type ?? '');
  return (
    isAssigned || /^(name|left|pattern|parameter|alias)$/.test(field) || /parameters?$|_pattern$/.test(parent.type)
  );
}

function namesIn(leaves: readonly Code[]): Set<string> {
  return new Set(leaves.filter(isName).map(({ text }) => text));
}

/** The outline has a line for each of the file's own statements, so that moving one to another file changes none. */
async function readSide(
  path: string,
  text: string | undefined,
): Promise<{ roots: Code[]; leaves: Code[]; outline: string[] }> {
  const root = text === undefined ? undefined : await parseCode(path, (await splitInlineTests(path, text)).source);
  if (root === undefined) return { roots: [], leaves: [], outline: [] };
  const imports = new Set(importsOf(root).map(({ node }) => node));
  const isWiring = (node: Code): boolean =>
    imports.has(node) || /^(package \w|export (\*|\{).* from )/s.test(node.text);
  const word = (leaf: Code): string[] => {
    const isDocstring = leaf.type === 'string' && leaf.parent?.type === 'expression_statement';
    if (isDocstring || leaf.text === 'export') return [];
    return [isName(leaf) ? `«${leaf.text}»` : tokenOf(leaf).replace(VERSION, 'version')];
  };
  const outline = root.children.filter((node) => !isWiring(node)).map((node) => leavesOf(node).flatMap(word).join(' '));
  return { roots: [root], leaves: leavesOf(root), outline: outline.filter((item) => item !== '') };
}
