/** Data that tests read, and small programs that they start. */
export function isFixture(path: string): boolean {
  return /(^|\/)(_*fixtures?_*|test-?data|__snapshots__|golden|test\/resources)\//i.test(path);
}

/** Code beside the product: it builds it, shows it or measures it. */
export function isAside(path: string): boolean {
  if (/\.(bench|stories|tst)\.\w+$|(^|\/)src\/(bin|jmh)\//.test(path)) return true;
  // Inside the product's own folder, a name proves nothing: `src/app.config.ts` is the product.
  const [outer = '', inner] = path.split(/(?:^|\/)(?:src|lib)\//);
  if (
    /(^|\/)(_?examples?|samples?|demos?|docs?|website|bench|benche?s|benchmarks?|scripts?|\.[\w-]+)\//i.test(
      inner === undefined ? outer : `${outer}/`,
    )
  )
    return true;
  return (
    inner === undefined &&
    /(^|\/)([\w.-]+\.conf(ig)?\.\w+|\.[\w.-]+|(setup|noxfile|manage)\.py|build\.rs|(gulp|grunt)file\.\w+)$/i.test(path)
  );
}

/** The folder of build output or of others' code that holds `path`, or `path` itself for a minified file. */
export function builtRoot(path: string): string | undefined {
  return /^(.*?\/)??(dist|_?vendor|third_party|node_modules|\.yarn)\/|^.*\.min\.js$/.exec(path)?.[0];
}

export function isMarkedGenerated(text: string): boolean {
  return /@generated|\bgenerated\b.*\bdo not (edit|modify)|auto-?generated/i.test(text.slice(0, 600));
}
