const NO_MODULE =
  /Cannot find (module|package)|MODULE_NOT_FOUND|Failed to (resolve|load)|ModuleNotFoundError|ImportError/;
const NO_NAME =
  /^.*(does not provide an export|is not a (function|constructor)|is not defined|has no attribute|does not (have the attribute|exist)|unexpected keyword argument|positional argument|NoSuchMethod|NoSuchField|ClassNotFound|NoClassDefFound).*$/gm;

/**
 * Whether a test failed for want of a module or a name, before it could show how the code behaves. Only these
 * `names` count: `x.map is not a function` can be the very bug.
 */
export function lacksSomething(message: string | undefined, names: ReadonlySet<string>): boolean {
  const lines = message?.match(NO_NAME) ?? [];
  const isNamed = (line: string): boolean => (line.match(/[\w$]+/g) ?? []).some((word) => names.has(word));
  return NO_MODULE.test(message ?? '') || lines.some((line) => /argument/.test(line) || isNamed(line));
}
