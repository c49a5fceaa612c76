import { homedir } from 'node:os';
import type { GateResult, Verdict } from '../../forge/model/verdict.js';
import { forgegate, repositoryWith } from './project.js';
import { writeFiles } from './temp.js';
import type { Files } from './testrun.js';

/** So long that no result depends on the machine's speed. */
export const NO_HURRY = 'mutation:\n  seconds: 3000\n';
/** Leaves out the mutants that can only be notes. */
export const DELETIONS_ONLY = `${NO_HURRY}rules:\n  mutation/survived: off\n`;

/** Runs the gate alone and strictly, with the developer's home, where toolchains keep their caches. */
export async function checkMutation(base: Files, change: Files) {
  const dir = repositoryWith({ '.github/forge.yml': DELETIONS_ONLY, ...base });
  writeFiles(dir, change);
  const args = ['check', '--base', 'main', '--strict', '--gate', 'mutation', '--json'];
  const { code, stdout } = await forgegate(dir, args, { ...process.env, HOME: homedir() });
  const verdict: Verdict = JSON.parse(stdout);
  const { status, summary, findings } = verdict.gates[0] as GateResult;
  const found = findings.map(({ rule, path, detail }) =>
    [rule.replace('mutation/', ''), path, detail].join(' ').trim(),
  );
  return { code, status, summary, found, findings, notChecked: verdict.evidence.notChecked };
}
