import { describeError, ForgeError } from '../model/errors.js';
import type { Labs } from './lab.js';
import { InvalidTask, type ProvenTask, proveTask } from './proof.js';
import type { EvalTask, TaskKind } from './task.js';

export type Validation = { task: string; kind: TaskKind } & (
  | ({ status: 'valid'; required: number } & Pick<ProvenTask, 'turned' | 'isRed' | 'contradicted' | 'unstable'>)
  /** `error`: it could not be tried, as when its toolchain is missing. */
  | { status: 'invalid' | 'error'; problem: string }
);

export async function validateTask(labs: Labs, task: EvalTask): Promise<Validation> {
  const name = { task: task.id, kind: task.kind };
  try {
    const { required, turned, isRed, contradicted, unstable } = await proveTask(await labs.stage(task));
    return { ...name, status: 'valid', required: required.length, turned, isRed, contradicted, unstable };
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    return { ...name, status: error instanceof InvalidTask ? 'invalid' : 'error', problem: describeError(error) };
  }
}
