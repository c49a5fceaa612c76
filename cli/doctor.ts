import { chooseEngine } from '../forge/agents/choose.js';
import { modelsFromEnvironment } from '../forge/agents/models.js';
import { asForgeError } from '../forge/model/errors.js';
import { plural } from '../forge/model/words.js';
import { redactDeep } from '../forge/pipeline/redact-deep.js';
import type { Policy } from '../forge/policy/schema.js';
import { plainText } from '../forge/report/escape.js';
import type { Style } from '../forge/report/paint.js';
import { terminalLine } from '../forge/report/terminal.js';
import { operatorBudgets } from '../forge/runs/budgets.js';
import { secretValues } from '../forge/sandbox/secrets.js';
import { examineSandbox, examineTests } from './doctor/commands.js';
import { type CheckName, type Diagnosis, type Examined, fail } from './doctor/diagnosis.js';
import { examineKeys } from './doctor/keys.js';
import { examineModels } from './doctor/models.js';
import { examineGit, examineIdentity, examinePolicy, examineRepository } from './doctor/project.js';
import { printJson, type Terminal } from './terminal.js';

interface DoctorOptions {
  engine?: string[];
  model?: string[];
  json?: boolean;
}

type Line = { check: CheckName } & Diagnosis;

const STYLES: Record<Diagnosis['status'], Style> = { pass: 'green', warn: 'yellow', fail: 'red', skip: 'dim' };
const INDENT = ' '.repeat(17);

/** Tries all that a run needs, and changes nothing. */
export async function doctorCommand(options: DoctorOptions, terminal: Terminal): Promise<number> {
  const { cwd, env, signal } = terminal;
  const lines: Line[] = [];

  async function examine<T>(check: CheckName, look: () => Promise<Examined<T>>): Promise<T | undefined> {
    const { says, found } = await look().catch((error: unknown): Examined<T> => {
      const { message, fix } = asForgeError(error);
      return { says: [fail(message, fix)] };
    });
    signal.throwIfAborted();
    for (const diagnosis of redactDeep(says, secretValues(env))) {
      lines.push({ check, ...diagnosis });
      if (!options.json) terminal.out(lineText({ check, ...diagnosis }, terminal));
    }
    return found;
  }

  await examine('git', () => examineGit(cwd));
  const project = await examine('repository', () => examineRepository(cwd));
  try {
    await examine('identity', () => examineIdentity(project));
    const policy = await examine('policy', () => examinePolicy(project));
    const runner = await examine('sandbox', () => examineSandbox(terminal));
    await examine('keys', () => examineKeys(env, policy));
    await examine('model', () => examineEngine(options, policy, terminal));
    await examine('tests', () => examineTests({ project, policy, runner }, terminal));
  } finally {
    await project?.repo.close();
  }

  const failures = new Set(lines.flatMap((line) => (line.status === 'fail' ? [`${line.check} ${line.fix}`] : []))).size;
  if (options.json) printJson(terminal, { version: 1, ok: failures === 0, checks: lines });
  else terminal.out(failures === 0 ? '\nReady for a run.\n' : `\n${plural(failures, 'thing')} to mend before a run.\n`);
  return failures === 0 ? 0 : 1;
}

async function examineEngine(
  options: DoctorOptions,
  policy: Policy | undefined,
  { env, signal }: Terminal,
): Promise<Examined> {
  const { hasTokenCap } = operatorBudgets(env);
  const models = modelsFromEnvironment(env, { flags: options.model ?? [], hasTokenCap });
  const engine = await chooseEngine(env, { engines: options.engine ?? [], models: options.model ?? [], hasTokenCap });
  return examineModels({ engine, models, policy, signal });
}

function lineText(line: Line, { paint }: Terminal): string {
  const { check, status, summary, detail } = line;
  const below = [
    ...(detail
      ? plainText(detail)
          .split('\n')
          .map((text) => paint('dim', `| ${text}`))
      : []),
    ...('fix' in line ? [`Fix: ${terminalLine(line.fix)}`] : []),
  ];
  const first = `${paint(STYLES[status], status)}  ${check.padEnd(10)} ${terminalLine(summary)}\n`;
  return first + below.map((text) => `${INDENT}${text}\n`).join('');
}
