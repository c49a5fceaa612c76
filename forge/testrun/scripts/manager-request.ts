import { indexOrEnd, literal, programName, takeOptions, type Word } from './words.js';

const DIR_OPTIONS = ['--prefix', '-C', '--dir', '--cwd'];
const FILTER_OPTIONS = ['--filter', '-F', '--workspace'];
const OTHER_VALUED_OPTIONS = ['--loglevel', '--reporter', '--workspace-concurrency'];

export const RUN = new Set(['run', 'run-script']);

/** A manager's command line, split into its own options and what it is asked to do. */
export interface Request {
  manager: string;
  switches: string[];
  dirs: Word[];
  filters: Word[];
  operands: Word[];
}

/** `undefined` when the words start no package manager. `node --run` counts as one. */
export function parseRequest([program, ...args]: readonly Word[]): Request | undefined {
  const manager = programName(program);
  if (manager === 'node') {
    const { rest, values } = takeOptions(args, ['--run']);
    if (values.length === 0 || !args[0]?.value.startsWith('-')) return undefined;
    const passed = rest.slice(indexOrEnd(rest, '--'));
    return { manager, switches: [], dirs: [], filters: [], operands: [literal('run'), ...values, ...passed] };
  }
  if (!['npm', 'pnpm', 'yarn', 'bun'].includes(manager)) return undefined;

  const request: Request = { manager, switches: [], dirs: [], filters: [], operands: [] };
  const filterOptions = manager === 'npm' ? [...FILTER_OPTIONS, '-w'] : FILTER_OPTIONS;
  const pending = [...args];
  for (let word = pending.shift(); word !== undefined; word = pending.shift()) {
    const { value } = word;
    const [option = ''] = value.split('=');
    const optionValue = (): Word[] => (option === value ? pending.splice(0, 1) : takeOptions([word], [option]).values);
    const yarnVerb = manager === 'yarn' && request.operands.length === 0 ? value : undefined;
    if (value === '--') request.operands.push(...pending.splice(0));
    else if (DIR_OPTIONS.includes(option)) request.dirs.push(...optionValue());
    else if (filterOptions.includes(option)) request.filters.push(...optionValue());
    else if (OTHER_VALUED_OPTIONS.includes(option)) optionValue();
    else if (value.startsWith('-')) request.switches.push(value === '-w' ? '--workspace-root' : value);
    else if (yarnVerb === 'workspace') request.filters.push(...pending.splice(0, 1));
    else if (yarnVerb === 'workspaces' && pending[0]?.value === 'run') request.switches.push('--workspaces');
    else {
      request.operands.push(word);
      // npm reads options up to `--`. The others hand everything after the script's name to the script.
      const namesScript = request.operands.length > 1 || !(RUN.has(value) || value === 'exec');
      if (manager !== 'npm' && namesScript) request.operands.push(...pending.splice(0));
    }
  }
  return request;
}
