import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { checkFolder } from '../forge/gates/check-folder.js';
import { asForgeError, describeError, ForgeError } from '../forge/model/errors.js';
import type { CheckEvent } from '../forge/model/events.js';
import type { GateName } from '../forge/model/rules.js';
import { EXIT_CODES, errorVerdict, type Verdict } from '../forge/model/verdict.js';
import { findingsOf } from '../forge/report/headline.js';
import { progressText } from '../forge/report/progress.js';
import { verdictSarif } from '../forge/report/sarif.js';
import { verdictText } from '../forge/report/terminal.js';
import { printJson, type Terminal } from './terminal.js';

interface CheckOptions {
  base?: string;
  head?: boolean;
  strict?: boolean;
  gate?: GateName[];
  waive?: string[];
  check?: Record<string, string>;
  json?: boolean;
  sarif?: string;
  html?: string | true;
}

export async function checkCommand(options: CheckOptions, terminal: Terminal): Promise<number> {
  const writePage =
    options.html && (await (await import('./html.js')).prepareCheckPage(options.html, options, terminal));
  const writeFiles = async (verdict: Verdict): Promise<void> => {
    await writeSarif(verdict, options, terminal);
    if (writePage) await writePage(verdict);
  };
  // An earlier run's file must not be left to speak for one that could not decide.
  const verdict = await checkHere(options, terminal).catch(async (error: unknown) => {
    await writeFiles(errorVerdict(asForgeError(error), options.strict === true));
    throw error;
  });
  await writeFiles(verdict);
  const findings = findingsOf(verdict);
  for (const id of options.waive ?? []) {
    const finding = findings.find((candidate) => candidate.id === id);
    if (finding === undefined)
      terminal.err(`No finding has the id ${id}. A waiver lapses when what it was about changes.\n`);
    else if (finding.waivedBy === undefined) terminal.err(`${id} is ${finding.rule}, which cannot be waived.\n`);
  }
  if (options.json) printJson(terminal, verdict);
  else if (verdict.error !== undefined && findings.length === 0)
    throw new ForgeError(verdict.error.message, verdict.error.fix);
  else terminal.out(verdictText(verdict, terminal.paint));
  return EXIT_CODES[verdict.verdict];
}

async function writeSarif(verdict: Verdict, { sarif }: CheckOptions, { cwd }: Terminal): Promise<void> {
  if (sarif === undefined) return;
  await writeFile(resolve(cwd, sarif), `${JSON.stringify(verdictSarif(verdict), null, 2)}\n`).catch(
    (error: unknown) => {
      throw new ForgeError(
        `Could not write ${sarif} (${describeError(error)}).`,
        'Give --sarif a file in a folder that exists.',
      );
    },
  );
}

async function checkHere(options: CheckOptions, terminal: Terminal): Promise<Verdict> {
  // The heading waits for the first command, so that an error in the set-up is the only thing printed.
  let hasHeading = false;
  const onEvent = (event: CheckEvent, subject: string): void => {
    terminal.err(`${hasHeading ? '' : `Checking ${subject}\n`}${progressText(event, terminal.paint)}`);
    hasHeading = true;
  };
  const { base, head, strict, gate: gates, check: addedChecks } = options;
  const waivers = options.waive?.map((id) => ({ id, by: '--waive' }));
  const verdict = await checkFolder({ ...terminal, onEvent }, { base, head, strict, gates, waivers, addedChecks });
  if (hasHeading) terminal.err('\n');
  return verdict;
}
