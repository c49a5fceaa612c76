import type { RunEvent } from '../model/events.js';
import { addUsage, NO_USAGE } from '../model/usage.js';
import { clip } from '../model/words.js';
import type { Paint } from './paint.js';
import { progressText } from './progress.js';
import { describeDuration, describeUsage } from './usage.js';

const ERASE_LINE = '\r\u001b[2K';

interface Screen {
  err(text: string): void;
  paint: Paint;
  /** The width of the terminal that `err` writes to, or `undefined` where a line cannot be redrawn. */
  columns?(): number | undefined;
}

export interface LiveProgress {
  onEvent(event: RunEvent): void;
  /** Removes the status line. Call it before anything else is printed, however the run ends. */
  stop(): void;
}

/** A run's events as they come. On a terminal, a status line below them shows the stage, the time and the spend. */
export function liveProgress({ err, paint, columns }: Screen): LiveProgress {
  const began = Date.now();
  let doing = 'starting';
  let waiting = false;
  let resumed = false;
  let spent = NO_USAGE;
  let scripted = false;
  let drawn = false;
  let stopped = false;
  let ticker: NodeJS.Timeout | undefined;

  const soFar = (): string => {
    const spend = scripted ? 'scripted replies, no real model' : describeUsage(spent);
    return `${describeDuration(Date.now() - began)} | ${spend}${resumed ? ' | since resuming' : ''}`;
  };
  const print = (text: string): void => {
    const width = stopped ? undefined : columns?.();
    // A line that wraps could not be erased. It holds only our own words, so its length is its width.
    const status = width ? paint('dim', clip(`${doing}${waiting ? ', waiting' : ''} | ${soFar()}`, width - 1)) : '';
    const output = `${drawn ? ERASE_LINE : ''}${text}${status}`;
    drawn = status !== '';
    if (drawn) ticker ??= setInterval(() => print(''), 1000).unref();
    if (output !== '') err(output);
  };
  const stop = (text: string = ''): void => {
    stopped = true;
    clearInterval(ticker);
    print(text);
  };

  return {
    stop: () => stop(),
    onEvent(event) {
      if (event.type === 'run-ended') return stop(`${paint('dim', `Ended as ${event.outcome} | ${soFar()}`)}\n`);
      if (event.type === 'run-started') resumed = event.resumed;
      if (event.type === 'stage-started') doing = event.stage;
      if (event.type !== 'notice') waiting = event.type === 'decided' && event.decision === 'wait';
      if (event.type === 'model-step') {
        spent = addUsage(spent, event.usage);
        scripted = event.player.scripted && spent.cost === 0;
      }
      print(event.type === 'model-step' && drawn ? '' : progressText(event, paint));
    },
  };
}
