import type { RunEvent } from '../model/events.js';
import { addUsage, NO_USAGE } from '../model/usage.js';
import { describeEnd, progressText } from './progress.js';
import { type Screen, statusLine } from './status-line.js';
import { describeDuration, describeUsage } from './usage.js';

export interface LiveProgress {
  onEvent(event: RunEvent): void;
  /** Removes the status line. Call it before anything else is printed, however the run ends. */
  stop(): void;
}

/** A run's events as they come. On a terminal, a status line below them shows the stage, the time and the spend. */
export function liveProgress(screen: Screen): LiveProgress {
  const { paint } = screen;
  const began = Date.now();
  let doing = 'starting';
  let waiting = false;
  let resumed = false;
  let spent = NO_USAGE;
  let scripted = false;

  const soFar = (): string => {
    const spend = scripted ? 'scripted replies, no real model' : describeUsage(spent);
    return `${describeDuration(Date.now() - began)} | ${spend}${resumed ? ' | since resuming' : ''}`;
  };
  const { print, stop } = statusLine(screen, () => `${doing}${waiting ? ', waiting' : ''} | ${soFar()}`);

  return {
    stop: () => stop(),
    onEvent(event) {
      if (event.type === 'run-ended') return stop(`${paint('dim', `${describeEnd(event)} | ${soFar()}`)}\n`);
      if (event.type === 'run-started') resumed = event.resumed;
      if (event.type === 'stage-started') doing = event.stage;
      if (event.type !== 'notice') waiting = event.type === 'decided' && event.decision === 'wait';
      if (event.type === 'model-step') {
        spent = addUsage(spent, event.usage);
        scripted = event.player.scripted && spent.cost === 0;
      }
      print(event.type === 'model-step' && screen.columns?.() ? '' : progressText(event, paint));
    },
  };
}
