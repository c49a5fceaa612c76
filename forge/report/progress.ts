import type { RunEvent } from '../model/events.js';
import { clip, shortId } from '../model/words.js';
import { plainText } from './escape.js';
import type { Paint } from './paint.js';
import { terminalLine } from './terminal.js';
import { describeUsage } from './usage.js';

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
      return `${event.resumed ? 'Resuming' : 'Starting'} ${event.branch}\n`;
    case 'stage-started':
      return `${paint('bold', event.stage)}${event.role === undefined || event.role === event.stage ? '' : ` (${event.role})`}\n`;
    case 'stage-rejected':
      return `  ${paint('yellow', 'Turned down:')}\n${plainText(event.reason).replace(/^/gm, '    ')}\n`;
    case 'stage-sealed': {
      const spent = event.usage.inputTokens > 0 ? paint('dim', ` (${describeUsage(event.usage)})`) : '';
      const style = event.result === 'red' || event.result === 'fail' ? 'red' : 'green';
      return `  ${shortId(event.commit)} ${paint(style, terminalLine(event.subject))}${spent}\n`;
    }
    case 'decided':
    case 'model-step':
    case 'run-ended':
      return '';
  }
}
