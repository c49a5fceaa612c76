import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { stepName } from '../forge/ledger/chain.js';
import { ledgerLines, openEnvelope } from '../forge/ledger/envelope.js';
import { fingerprint } from '../forge/ledger/keys.js';
import { decodeText } from '../forge/model/encoding.js';
import { describeError, ForgeError } from '../forge/model/errors.js';
import { countTests, testKey } from '../forge/model/tests.js';
import { plural } from '../forge/model/words.js';
import { terminalLine } from '../forge/report/terminal.js';
import { readRequirements } from '../forge/spec/formats.js';
import { toolOf } from '../forge/spec/locations.js';
import { readReport } from '../forge/testrun/reports/read.js';
import { printJson, type Terminal } from './terminal.js';

interface Reading {
  json: object;
  lines: string[];
}

export async function inspectCommand(file: string, options: { json?: boolean }, terminal: Terminal): Promise<number> {
  const path = resolve(terminal.cwd, file);
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new ForgeError(
      `Could not read ${file} (${describeError(error)}).`,
      'Give the path of a test report, a spec or a ledger.',
    );
  });
  const text = decodeText(bytes);
  const read = file.endsWith('.intoto.jsonl') ? inspectLedger : inspectReport;
  const { json, lines } = /\.(md|markdown)$/i.test(file) ? inspectSpec(text, path) : read(text);
  if (options.json) printJson(terminal, { version: 1, ...json });
  else terminal.out(lines.map((line) => `${terminalLine(line)}\n`).join(''));
  return 0;
}

function inspectReport(text: string): Reading {
  const { tests, suiteErrors } = readReport(text);
  const { passed, failed, skipped } = countTests(tests);
  return {
    json: { passed, failed, skipped, tests, suiteErrors },
    lines: [
      ...tests.map((test) => `${test.status}: ${testKey(test)}`),
      ...suiteErrors.map(({ file, message }) => `suite error: ${file ?? ''} ${message.split('\n', 1)[0]}`),
      `${passed} passed, ${failed} failed, ${skipped} skipped, ${plural(suiteErrors.length, 'suite error')}`,
    ],
  };
}

function inspectSpec(text: string, path: string): Reading {
  const requirements = readRequirements(text, toolOf(path.replaceAll('\\', '/')));
  const criteria = requirements.criteria.map(({ id, text: sentence }) => ({ id, text: sentence }));
  return {
    json: { criteria },
    lines: [
      ...criteria.map(({ id, text: sentence }) => `${id}: ${sentence}`),
      plural(criteria.length, 'criterion', 'criteria'),
    ],
  };
}

function inspectLedger(text: string): Reading {
  const links = ledgerLines(text).map((line, index) => {
    const link = openEnvelope(line);
    if (typeof link === 'string')
      throw new ForgeError(`Line ${index + 1} of the ledger ${link}.`, 'Restore the file from git.');
    return link;
  });
  const lines = links.map(({ predicate }) => {
    const result = predicate.kind === 'stage' ? ` (${predicate.result})` : '';
    return `${predicate.position}. ${stepName(predicate)}${result} by the ${predicate.role}, key ${fingerprint(predicate.signer)}`;
  });
  return {
    json: { links },
    lines: [...lines, 'These are the claims in the file. `forgegate verify` says whether to trust them.'],
  };
}
