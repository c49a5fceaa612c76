import { auditRuns, type RunAudit } from '../forge/facts/merged-runs.js';
import { findBase, requireHead } from '../forge/git/base.js';
import { Repository } from '../forge/git/repository.js';
import { ForgeError } from '../forge/model/errors.js';
import { RUNS_FOLDER, runNumber } from '../forge/model/run-folder.js';
import { plural } from '../forge/model/words.js';
import { POLICY_PATH } from '../forge/policy/schema.js';
import type { Paint } from '../forge/report/paint.js';
import { terminalLine } from '../forge/report/terminal.js';
import { printJson, type Terminal } from './terminal.js';

export async function verifyCommand(
  run: string | undefined,
  options: { base?: string; json?: boolean },
  terminal: Terminal,
): Promise<number> {
  const wanted = run?.replace(/\/+$/, '').split('/').at(-1);
  const repo = await Repository.open(terminal.cwd);
  let audits: RunAudit[];
  let baseName: string;
  try {
    const head = await requireHead(repo);
    const { name, commit: base } = await findBase(repo, options.base);
    baseName = name;
    audits = await auditRuns(
      repo,
      { base, head },
      (each) => wanted === undefined || wanted === each || wanted === runNumber(each),
    );
  } finally {
    await repo.close();
  }
  if (audits.length === 0) {
    throw new ForgeError(
      `HEAD holds no run${run === undefined ? '' : ` "${run}"`} with a ledger.`,
      `Runs are the folders in ${RUNS_FOLDER}.`,
    );
  }
  const verified = audits.every(({ trust }) => trust === 'verified');
  if (options.json) printJson(terminal, { version: 1, verdict: verified ? 'pass' : 'fail', runs: audits });
  else terminal.out(audits.map((audit) => auditText(audit, terminalLine(baseName), terminal.paint)).join('\n'));
  return verified ? 0 : 1;
}

function auditText({ run, trust, merged, links, problem, files }: RunAudit, base: string, paint: Paint): string {
  const lines = [
    `${paint(trust === 'verified' ? 'green' : 'red', trust)} ${terminalLine(run)}: ${plural(links, 'link')}`,
    problem && `  ${terminalLine(problem.message)}`,
    problem &&
      `  Fix: ${merged ? `Look for the change with \`git log -- ${terminalLine(problem.path ?? '')}\`, and at the keys in ${POLICY_PATH}.` : terminalLine(problem.fix)}`,
    trust === 'self-attested' && `  Its key is not in ${POLICY_PATH} on ${base}, so its links are no evidence.`,
    !merged && `  Not merged into ${base}. \`forgegate check\` also holds its commits against their links.`,
    ...files.map(
      ({ path, state }) =>
        `  ${paint(state === 'unchanged' ? 'dim' : 'yellow', state.padEnd(9))} ${terminalLine(path)}`,
    ),
  ];
  return `${lines.filter(Boolean).join('\n')}\n`;
}
