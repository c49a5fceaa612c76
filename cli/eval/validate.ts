import { Labs } from '../../forge/eval/lab.js';
import { type Validation, validateTask } from '../../forge/eval/validate.js';
import { EXIT_CODES } from '../../forge/model/verdict.js';
import { listSome, plural } from '../../forge/model/words.js';
import { plainText } from '../../forge/report/escape.js';
import type { Paint } from '../../forge/report/paint.js';
import { statusLine } from '../../forge/report/status-line.js';
import { printJson, type Terminal } from '../terminal.js';
import { chooseRunner, chooseTasks, type TaskOptions } from './choose.js';

export async function validateCommand(options: TaskOptions, terminal: Terminal): Promise<number> {
  const tasks = chooseTasks(options, terminal.cwd);
  const runner = await chooseRunner(options, terminal, []);
  const labs = new Labs({ runner, signal: terminal.signal, onEvent: () => undefined });
  const results: Validation[] = [];
  const width = Math.max(...tasks.map(({ id }) => id.length));
  try {
    for (const task of tasks) {
      const line = statusLine(terminal, () => `Proving ${task.id}, ${results.length + 1} of ${tasks.length}`);
      line.print('');
      const result = await validateTask(labs, task).finally(() => line.stop());
      results.push(result);
      terminal[options.json ? 'err' : 'out'](validationText(result, width, terminal.paint));
    }
  } finally {
    await labs.close();
  }
  const count = (wanted: Validation['status']): number => results.filter(({ status }) => status === wanted).length;
  const verdict = count('invalid') > 0 ? 'fail' : count('error') > 0 ? 'error' : 'pass';
  if (options.json) printJson(terminal, { version: 1, verdict, tasks: results });
  else terminal.out(`\n${count('valid')} of ${plural(results.length, 'task')} valid. No model was called.\n`);
  return EXIT_CODES[verdict];
}

export function validationText(result: Validation, width: number, paint: Paint): string {
  const status = paint(result.status === 'valid' ? 'green' : 'red', result.status.padEnd(7));
  const [first, ...rest] = plainText(describe(result)).trim().split('\n');
  const head = `${status}  ${result.task.padEnd(width)}  ${result.kind.padEnd(13)}  ${first}`;
  return `${[head, ...rest.map((line) => `${' '.repeat(9)}${line}`)].join('\n')}\n`;
}

function describe(result: Validation): string {
  if (result.status !== 'valid') return result.problem;
  const { turned, isRed, required, contradicted, unstable } = result;
  return [
    `${turned.length} ${isRed ? 'red' : 'not loading'} before, all ${required} green after`,
    contradicted.length > 0 && `, but for ${plural(contradicted.length, 'test')} that the issue contradicts`,
    unstable.length > 0 && `\nLeft out as unstable: ${listSome(unstable, 3)}`,
  ]
    .filter(Boolean)
    .join('');
}
