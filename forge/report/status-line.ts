import { clip } from '../model/words.js';
import type { Paint } from './paint.js';

const ERASE_LINE = '\r\u001b[2K';

export interface Screen {
  err(text: string): void;
  paint: Paint;
  /** The width of the terminal that `err` writes to, or `undefined` where a line cannot be redrawn. */
  columns?(): number | undefined;
}

interface StatusLine {
  /** Writes `text` above the line. */
  print(text: string): void;
  /** Removes the line for good, and writes `text` in its place. */
  stop(text?: string): void;
}

/** On a terminal, a last line that is drawn again every second. `status` must give only our own words. */
export function statusLine({ err, paint, columns }: Screen, status: () => string): StatusLine {
  let drawn = false;
  let stopped = false;
  let ticker: NodeJS.Timeout | undefined;
  const print = (text: string): void => {
    const width = stopped ? undefined : columns?.();
    // A line that wraps could not be erased.
    const line = width ? paint('dim', clip(status(), width - 1)) : '';
    const output = `${drawn ? ERASE_LINE : ''}${text}${line}`;
    drawn = line !== '';
    if (drawn) ticker ??= setInterval(() => print(''), 1000).unref();
    if (output !== '') err(output);
  };
  return {
    print,
    stop(text = '') {
      stopped = true;
      clearInterval(ticker);
      print(text);
    },
  };
}
