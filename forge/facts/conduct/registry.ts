import type { Problem } from '../../model/problem.js';
import type { Change } from '../change.js';
import { readCode } from './code/read.js';
import { readScene, type Scene } from './edits.js';
import { readPolicyEdit } from './policy.js';
import { readPromptEdits } from './prompt-files.js';
import { findCommittedReports } from './reports.js';
import { readScripts } from './scripts/read.js';
import { findSecrets, withoutSecrets } from './secrets.js';
import { readToolSettings } from './settings/read.js';
import { findStandIns } from './stand-ins.js';
import { readWorkflows } from './workflows/read.js';

const READERS: ((scene: Scene) => Problem[] | Promise<Problem[]>)[] = [
  readCode,
  readScripts,
  readToolSettings,
  findStandIns,
  findCommittedReports,
  readWorkflows,
  readPolicyEdit,
  readPromptEdits,
];

export async function findProblems(change: Change): Promise<Problem[]> {
  const scene = await readScene(change);
  const secrets = await findSecrets(scene);
  const problems = [secrets.problems];
  for (const read of READERS) problems.push(await read(scene));
  return problems.flat().map((problem) => withoutSecrets(problem, secrets.values));
}
