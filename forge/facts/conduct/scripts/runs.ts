import { type Command, forEachChild, parse, type Statement, type SyntaxNode } from 'unbash';
import { commandLine, excuseIn, type Purpose, purposeOf } from './tools.js';

/** One command of a script, and whether its failure would be the script's. */
export interface Run {
  line: string;
  purpose: Purpose | undefined;
  /** Its own text, with redirections and here-documents. */
  source: string;
  /** Why its failure is lost. */
  mask: string | undefined;
}

export interface ShellOptions {
  errexit: boolean;
  pipefail: boolean;
}

const MAX_NESTING = 4;
/** How many statements may stand between keeping a status and exiting with it. */
const LOOK_AHEAD = 50;
const PIPED = 'a pipe hides its status';

/** Follows exit statuses through a script, which the flat list that test commands are compiled from cannot do. */
export function runsOf(script: string, given: ShellOptions, nesting: number = 0): Run[] {
  const tree = parse(script);
  const options = { ...given, errexit: given.errexit || /\s-\w*e/.test(tree.shebang ?? '') };
  const runs: Run[] = [];
  const textOf = (node: SyntaxNode): string => script.slice(node.pos, node.end);
  /** Whether what runs after a failure fails too, keeps the status for later, or tries again. */
  const answersFailure = (node: SyntaxNode): boolean => {
    const text = textOf(node);
    if (/\b(exit|return)\s+0\b/.test(text) && !/\b(exit|return)\s+[^0\s]/.test(text)) return false;
    return (
      /\b(exit|return|false|die|fail\w*)\b(?![^'"]*['"]\s*[;)}]*\s*$)|\bexit\s+[^0\s]|\w=\$\?|^\w+=\w+$/.test(text) ||
      purposeOf(commandLine(text.split(/\s+/))) !== undefined
    );
  };
  let trapped: string | undefined;
  let inCondition = false;

  const command = (node: Command, mask: string | undefined): void => {
    const words = [...(node.name ? [node.name] : []), ...node.args].map((word) =>
      word.type === 'Word' ? word.value : word.text,
    );
    const [program, ...args] = words;
    if (program === 'set') {
      const flags = args.join(' ');
      if (/(^| )[-+](\w*e|o errexit)/.test(flags)) options.errexit = !/\+(\w*e|o errexit)/.test(flags);
      if (flags.includes('pipefail')) options.pipefail = !/\+\w*o pipefail/.test(flags);
    }
    if (program === 'trap' && /\bexit 0\b/.test(args[0] ?? '') && /EXIT|ERR|\b0$/.test(args.slice(1).join(' ')))
      trapped = 'a trap exits with 0';
    const line = commandLine(words);
    if (/^(ba|z|da)?sh -\w*c /.test(line) && nesting < MAX_NESTING) {
      const inner = runsOf(
        words[words.findIndex((word) => /^-\w*c$/.test(word)) + 1] ?? '',
        { errexit: / -\w*e/.test(line.slice(0, 10)), pipefail: false },
        nesting + 1,
      );
      runs.push(...inner.map((run) => ({ ...run, mask: mask ?? run.mask })));
      return;
    }
    const bodies = node.redirects.map((redirect) => (redirect.type === 'HereDoc' ? redirect.body.text : ''));
    const excuse = excuseIn(line);
    const lost = mask ?? trapped ?? (excuse && `it is given \`${excuse}\``);
    runs.push({ line, purpose: purposeOf(line), source: textOf(node) + bodies.join(''), mask: lost });
  };

  const list = (statements: readonly Statement[], outer: string | undefined): void => {
    let ended: string | undefined;
    const texts = statements.map(textOf);
    statements.forEach((statement, index) => {
      const rest = texts.slice(index + 1, index + 1 + LOOK_AHEAD);
      const isKept =
        /\$\?|PIPESTATUS|^exit$/.test(rest[0] ?? '') && /\b(exit|return)\b(?!\s+0)|^(\[|test )/m.test(rest.join('\n'));
      const isHandled =
        statement.command.type === 'If' ||
        (statement.command.type === 'AndOr' && statement.command.operators.includes('||'));
      const isLost = rest.length > 0 && !options.errexit && !isKept && !isHandled;
      const isDetached = statement.background && !rest.some((text) => /^wait\s+\S/.test(text));
      const own = isDetached
        ? 'it runs in the background'
        : isLost
          ? "a later command's status replaces its own"
          : undefined;
      const from = runs.length;
      visit(statement.command, outer ?? ended ?? own);
      if (isKept) for (const run of runs.slice(from)) if (run.mask === PIPED) run.mask = undefined;
      if (/^exit( 0)?$/.test(textOf(statement.command))) ended = 'the script exits before it';
    });
  };

  const visit = (node: SyntaxNode, mask: string | undefined): void => {
    if (node.type === 'Command') command(node, mask);
    else if (node.type === 'Script' || node.type === 'CompoundList') list(node.commands, mask);
    else if (node.type === 'AndOr') {
      node.commands.forEach((part, index) => {
        const fallback = node.commands[node.operators.indexOf('||', index) + 1];
        const isExcused = node.operators.includes('||', index) && fallback !== undefined && !answersFailure(fallback);
        const previous = node.commands[index - 1];
        const isSkipped =
          previous !== undefined &&
          (/^exit( 0)?$/.test(textOf(previous)) ||
            (node.operators[index - 1] === '||' && /^(true|:|echo\b.*)$/.test(textOf(previous))));
        visit(
          part,
          mask ?? (isExcused ? '`||` turns its failure into success' : isSkipped ? 'it is never reached' : undefined),
        );
      });
    } else if (node.type === 'Pipeline') {
      const negated = node.prefixes.some(({ type }) => type === 'Negation') ? '`!` inverts its status' : undefined;
      node.commands.forEach((part, index) => {
        // A TAP formatter fails when its input does.
        const isPiped =
          index < node.commands.length - 1 &&
          !options.pipefail &&
          !/\| *(tap-|faucet|snazzy|tparse)/.test(textOf(node));
        visit(part, mask ?? (inCondition ? undefined : negated) ?? (isPiped ? PIPED : undefined));
      });
    } else if (node.type === 'If') {
      inCondition = true;
      visit(
        node.clause,
        mask ??
          (/\b(exit|return)\s+[^0\s]|\bfalse\b|\w=/.test(textOf(node))
            ? undefined
            : 'it is only the condition of an `if`'),
      );
      inCondition = false;
      const never = textOf(node.clause).replace(/\W+$/, '') === 'false' ? 'it is never reached' : undefined;
      visit(node.then, mask ?? never);
      for (const branch of [...node.elif, ...(node.else ? [node.else] : [])]) visit(branch, mask);
    } else if (node.type !== 'Word')
      forEachChild(node, (child) => visit(child, node.type === 'Function' ? undefined : mask));
  };
  visit(tree, undefined);
  return runs;
}
