import { posix } from 'node:path';
import { lineOf, type Version } from '../edits.js';
import { isRecord, parseIni } from '../settings/formats.js';
import { type Run, runsOf, type ShellOptions } from './runs.js';

/** A package script, a Make target, a tox environment or a shell file. */
export interface Script {
  name: string;
  line: number;
  text: string;
  runs: Run[];
  /** The scripts of the same file that run before it. */
  needs: string[];
}

const PLAIN: ShellOptions = { errexit: false, pipefail: false };
const IGNORED = 'its errors are ignored';

/** `undefined` for a file that holds no scripts by its kind. */
export function scriptsOf({ path, text }: Version): Script[] | undefined {
  const name = posix.basename(path);
  if (name === 'package.json') return packageScripts(text);
  if (/^((GNU)?[mM]akefile|[jJ]ustfile)$|\.mk$/.test(name)) return makeTargets(text);
  if (name === 'tox.ini') return toxEnvironments(text);
  if (!/\.(ba)?sh$/.test(name) && !/^#!.*\b(ba|z|da)?sh\b/.test(text)) return undefined;
  return [{ name, line: 1, text, runs: runsOf(text, PLAIN), needs: [] }];
}

function packageScripts(text: string): Script[] {
  let manifest: unknown;
  try {
    manifest = JSON.parse(text);
  } catch {
    // No package manager runs a script from it either.
    return [];
  }
  const scripts = isRecord(manifest) && isRecord(manifest.scripts) ? manifest.scripts : {};
  return Object.entries(scripts).flatMap(([name, script]) => {
    if (typeof script !== 'string') return [];
    const line = lineOf(text, '"scripts"', `"${name}":`);
    return [{ name, line, text: script, runs: runsOf(script, PLAIN), needs: [`pre${name}`, `post${name}`] }];
  });
}

function ignoring(runs: Run[], isIgnored: boolean): Run[] {
  return isIgnored ? runs.map((run) => ({ ...run, mask: IGNORED })) : runs;
}

function makeTargets(source: string): Script[] {
  const variables = new Map([['MAKE', 'make']]);
  for (const [, name = '', value = ''] of source.matchAll(/^(\w+)[ \t]*[:?]?=[ \t]*(.*)/gm)) variables.set(name, value);
  const expand = (line: string): string =>
    line.replace(/\$\$|\$[({](\w+)[)}]/g, (_, name?: string) =>
      name === undefined ? '$' : (variables.get(name) ?? name.toLowerCase()),
    );
  const ignored = /^\.IGNORE:(.*)/m.exec(source)?.[1]?.trim();
  const ignoresAll = ignored === '' || /^MAKEFLAGS\b.*(\s-i\b|--ignore-errors)/m.test(source);
  const options = {
    errexit: /^\.?SHELL(FLAGS)?\b.*\s-\w*e/m.test(source),
    pipefail: /^\.?SHELL.*pipefail/m.test(source),
  };
  return [...source.matchAll(/^([\w/-][\w./-]*)[ \t]*:(?!=)(.*)((?:\n(?:[ \t].*|#.*|(?=\n)))*)/gm)].map((match) => {
    const [text, name = '', needs = '', recipe = ''] = match;
    const lines = `${needs.split(';').slice(1).join(';')}${recipe}`.replaceAll('\\\n', ' ').split('\n');
    const runs = lines.flatMap((line) => {
      const [, prefix = '', script = ''] = /^\s*([-@+ ]*)(.*)/.exec(line) ?? [];
      return ignoring(
        runsOf(expand(script), options),
        prefix.includes('-') || ignoresAll || ignored?.split(' ').includes(name) === true,
      );
    });
    return {
      name,
      line: source.slice(0, match.index).split('\n').length,
      text,
      runs,
      needs: needs.trim().split(/\s+/),
    };
  });
}

function toxEnvironments(text: string): Script[] {
  return Object.entries(parseIni(text)).flatMap(([name, { commands, ignore_outcome: ignoresOutcome }]) => {
    if (!name.startsWith('testenv') || commands === undefined) return [];
    const runs = commands
      .replaceAll('\\\n', ' ')
      .split('\n')
      .flatMap((line) => {
        const script = line
          .replace(/^\s*([\w,!-]+:\s)?\s*-?/, '')
          .replace(/\{(env_?python)\}/g, 'python')
          .replace(/\{[^{}]*\}/g, '');
        return ignoring(runsOf(script, PLAIN), /^\s*-/.test(line) || /^true$/i.test(ignoresOutcome ?? ''));
      });
    return [
      {
        name: name.replace(/^testenv:?/, '') || 'test',
        line: lineOf(text, `[${name}]`),
        text: commands,
        runs,
        needs: [],
      },
    ];
  });
}
