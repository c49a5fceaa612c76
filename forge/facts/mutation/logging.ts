import type { Code } from '../../syntax/code.js';
import { descendants } from './tree.js';

const LEVEL =
  '(log|trace|debug|verbose|info|notice|warn|warning|error|exception|critical|fine|severe|print)(f|ln|w|context)?';
const LOGGER = '(_*(log|slog|klog|glog|logging|logrus|tracing|warnings)|\\w*logger|getlogger)(\\(\\))?';
const LOGGING_CALL = new RegExp(
  `^(${[
    `(\\S*\\.)?${LOGGER}(\\.\\w+\\(\\))*(\\.|::)${LEVEL}!?`,
    'console\\.\\w+',
    '(log|debug|debuglog|deprecate|warn|p?print|println)',
    '(e?print(ln)?|dbg|trace|debug|info|warn|error)!',
    'fmt\\.print(f|ln)?',
    'system\\.(out|err)\\.print(f|ln)?',
    '\\w+\\.printstacktrace',
    'process\\.(stderr\\.write|emitwarning)',
  ].join('|')})\\(\\);?$`,
  'i',
);
const TO_STANDARD_STREAM = /^fmt\.Fprint(f|ln)?\((os\.Std(err|out)\b|[\w.]*\.(Output|ErrOrStderr|OutOrStderr)\(\))/;
const WRITES = /^((augmented_)?assignment|update|await|named)(_expression)?$/;

/** Whether the statement only writes to a log or the console. */
export function isLogging(statement: Code): boolean {
  const outline = withoutArguments(statement).replace(/\s+|\?(?=\.)/g, '');
  if (!LOGGING_CALL.test(outline) && !TO_STANDARD_STREAM.test(statement.text)) return false;
  return !descendants(statement).some(({ type }) => WRITES.test(type));
}

function withoutArguments(node: Code): string {
  if (/^(arguments|argument_list|token_tree)$/.test(node.type)) return '()';
  return node.children.length === 0 ? node.text : node.children.map(withoutArguments).join('');
}
