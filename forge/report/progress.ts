import type { RunEvent } from '../model/events.js';
import type { Wait } from '../model/roles.js';
import { clip, shortId } from '../model/words.js';
import { plainText } from './escape.js';
import type { Paint } from './paint.js';
import { terminalLine } from './terminal.js';
import { describeDuration, describeUsage } from './usage.js';

/** An event as lines of live progress. Empty for one that a reader need not see. */
export function progressText(event: RunEvent, paint: Paint): string {
  const aside = (text: string): string => `${paint('dim', `  ${text}`)}\n`;
  switch (event.type) {
    case 'command':
      return aside(`$ ${terminalLine(event.command)}`);
    case 'notice':
      return aside(terminalLine(event.text));
    case 'tool-call':
      return aside(`${clip(terminalLine(`${event.tool} ${event.detail}`), 110)}${event.ok ? '' : ' (failed)'}`);
    case 'run-started':
      return `${event.resumed ? 'Resuming' : 'Starting'} ${terminalLine(event.branch)}\n`;
    case 'stage-started':
      return `${paint('bold', event.stage)}${event.role === undefined || event.role === event.stage ? '' : ` (${event.role})`}\n`;
    case 'stage-rejected':
      return `  ${paint('yellow', 'Turned down:')}\n${plainText(event.reason).replace(/^/gm, '    ')}\n`;
    case 'stage-sealed': {
      const spent = event.usage.inputTokens > 0 ? paint('dim', ` (${describeUsage(event.usage)})`) : '';
      const style = event.result === 'red' || event.result === 'fail' ? 'red' : 'green';
      return `  ${shortId(event.commit)} ${paint(style, terminalLine(event.subject))}${spent}\n`;
    }
    case 'model-step': {
      const { player, usage, ms } = event;
      if (player.scripted) return '';
      return aside(`${clip(terminalLine(player.model), 60)}: ${describeUsage(usage)}, ${describeDuration(ms)}`);
    }
    case 'decided':
      return event.decision === 'start' ? '' : `${paint('yellow', describeDecision(event))}\n`;
    case 'tested':
      return aside(`${event.passed} passed, ${event.failed} failed, ${event.skipped} skipped`);
    case 'judged':
    case 'run-ended':
      // Whoever started the run shows its result.
      return '';
  }
}

const AWAITED: Record<Wait, string> = {
  spec: 'approval of the spec',
  publish: 'approval to publish',
  model: "the model's rate limit to end",
  work: 'work by hand',
};

export function describeWait(about: Wait, until?: string): string {
  return `${AWAITED[about]}${until === undefined ? '' : `, until ${terminalLine(until)}`}`;
}

/** One line: what was decided, by whom, and why. */
export function describeDecision(decided: Extract<RunEvent, { type: 'decided' }>): string {
  const { decision, about, until } = decided;
  const what =
    decision === 'wait' && about !== undefined
      ? `Waiting for ${describeWait(about, until)}`
      : `${decision}${about === undefined ? '' : ` ${about}`}, by ${clip(terminalLine(decided.by), 60)}`;
  const reason = clip(terminalLine(decided.reason), 200);
  return reason === '' ? what : `${what}: ${reason}`;
}

/** A wait for work by hand is `needs-input` too, but it is the run's usual course and no role has stopped. */
export function describeEnd({ outcome, awaits }: RunEvent & { type: 'run-ended' }): string {
  return awaits === 'work' ? 'Waiting for work by hand' : `Ended as ${outcome}`;
}
