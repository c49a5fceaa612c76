import { join } from 'node:path';
import type { EvalResults } from '../../forge/eval/results.js';
import { writeWhole } from '../../forge/eval/store.js';
import { caveatsOf, comparisonsOf, describeScope, figureRows } from '../../forge/eval/wording.js';
import { inColumns } from '../../forge/report/columns.js';
import { plainText } from '../../forge/report/escape.js';
import { evalPage } from '../../web/eval-page.js';

const FILES = { json: 'results.json', page: 'report.html' };

export function writeReports(out: string, results: EvalResults): void {
  writeWhole(join(out, FILES.json), `${JSON.stringify(results, null, 2)}\n`);
  writeWhole(join(out, FILES.page), evalPage(results));
}

export function resultsText(out: string, results: EvalResults): string {
  const table = inColumns([['', ...results.arms.map(({ name }) => name)], ...figureRows(results)]);
  const paragraphs = [
    [`${describeScope(results)}.`, ...caveatsOf(results)],
    ...(results.trials.length > 0 ? [table, comparisonsOf(results)] : []),
    [`Chart: ${join(out, FILES.page)}`, `JSON:  ${join(out, FILES.json)}`],
  ].filter((lines) => lines.length > 0);
  return `\n${plainText(paragraphs.map((lines) => lines.join('\n')).join('\n\n'))}\n`;
}
