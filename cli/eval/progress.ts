import type { EvalEvent } from '../../forge/eval/evaluate.js';
import { isRight } from '../../forge/eval/grade.js';
import type { TrialName, TrialResult } from '../../forge/eval/results.js';
import { GRADE_WORDS } from '../../forge/eval/wording.js';
import { addUsage, NO_USAGE } from '../../forge/model/usage.js';
import { plural } from '../../forge/model/words.js';
import { plainText } from '../../forge/report/escape.js';
import type { Paint } from '../../forge/report/paint.js';
import { progressText } from '../../forge/report/progress.js';
import { type Screen, statusLine } from '../../forge/report/status-line.js';
import { describeDuration, describeUsage } from '../../forge/report/usage.js';

/** A line for each trial as it ends. On a terminal, a status line shows what is under way. */
export function evalProgress(screen: Screen): { onEvent(event: EvalEvent): void; stop(): void } {
  const began = Date.now();
  const doing = new Map<string, string>();
  let [ended, planned, spent] = [0, 0, NO_USAGE];
  const { print, stop } = statusLine(screen, () => {
    const work = [...doing].map(([trial, stage]) => `${trial}: ${stage}`);
    return [`${ended} of ${planned}`, describeDuration(Date.now() - began), describeUsage(spent), ...work].join(' | ');
  });
  return {
    stop: () => stop(),
    onEvent(event) {
      if (event.type === 'planned') {
        [ended, planned] = [event.finished, event.trials];
        return print(`${plural(planned, 'trial')}${ended > 0 ? `, of which ${ended} ran earlier` : ''}.\n`);
      }
      if (event.type === 'proving') return print(screen.paint('dim', `Proving ${event.task}\n`));
      const trial = nameOf(event.trial);
      if (event.type === 'trial-ended') {
        doing.delete(trial);
        ended += 1;
        return print(`[${ended}/${planned}] ${trial}: ${endText(event.result, screen.paint)}\n`);
      }
      const inner = event.event;
      if (inner.type === 'stage-started') doing.set(trial, inner.stage);
      if (inner.type === 'model-step') spent = addUsage(spent, inner.usage);
      // A rate limit can hold a trial for hours, and must not look like a hang.
      const isWait = inner.type === 'decided' && inner.about === 'model';
      print(isWait ? `${trial}: ${progressText(inner, screen.paint).trimStart()}` : '');
    },
  };
}

function nameOf({ task, arm, repeat }: TrialName): string {
  return `${task}, ${arm} #${repeat}`;
}

function endText(result: TrialResult | string, paint: Paint): string {
  if (typeof result === 'string') return `${paint('red', 'could not run')}. ${plainText(result)}`;
  const { grade, seconds, usage } = result;
  const colour = isRight(grade) ? 'green' : grade.startsWith('false') ? 'red' : 'yellow';
  const label = paint(colour, GRADE_WORDS[grade][0].toLowerCase());
  return `${label} (${describeDuration(1000 * seconds)}, ${describeUsage(usage)})`;
}
