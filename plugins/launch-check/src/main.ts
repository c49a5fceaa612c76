import { writeFile } from 'node:fs/promises';
import { CommanderError } from 'commander';
import { CheckError, messageOf } from './errors.js';
import { type Inspection, inspect } from './inspect.js';
import { Notebook } from './notebook.js';
import { type Options, readOptions } from './options.js';
import { reportHtml } from './report/html.js';
import { buildReport, EXIT_CODES, type Report } from './report/report.js';
import { reportText } from './report/terminal.js';
import { KeyFinder } from './security/keys.js';

async function check(options: Options): Promise<number> {
  const notebook = new Notebook();
  const finder = new KeyFinder(notebook, Object.values(options.headers));
  const deadline = new AbortController();
  const late = new CheckError(
    `The check did not end within ${options.timeout} s.`,
    'Raise --timeout, or lower --pages.',
  );
  const timer = setTimeout(() => deadline.abort(late), options.timeout * 1000);
  let error: Report['error'];
  const inspection = await inspect(options, { notebook, finder, deadline: deadline.signal }).catch(
    (thrown: unknown): Inspection => {
      error = {
        message: messageOf(thrown),
        fix: thrown instanceof CheckError ? thrown.fix : 'This is a fault in launch-check. Please report it.',
      };
      return { url: options.url, pages: [] };
    },
  );
  clearTimeout(timer);
  // Whatever is still under way has nothing more to tell.
  deadline.abort(late);

  const report = buildReport(inspection, { notebook, finder, ignore: options.ignore }, error);
  process.stdout.write(options.json ? `${JSON.stringify(report, null, 2)}\n` : reportText(report));
  if (options.html === undefined) return EXIT_CODES[report.verdict];
  return writeFile(options.html, reportHtml(report, inspection.screenshot)).then(
    () => EXIT_CODES[report.verdict],
    (thrown: unknown) => {
      console.error(
        `Could not write ${options.html} (${messageOf(thrown)}). Give --html a file in a folder that exists.`,
      );
      return EXIT_CODES[report.verdict] || EXIT_CODES.error;
    },
  );
}

try {
  process.exitCode = await check(readOptions(process.argv.slice(2)));
} catch (error) {
  if (!(error instanceof CommanderError)) console.error(error);
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : EXIT_CODES.error;
}
