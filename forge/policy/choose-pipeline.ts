import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parse } from 'yaml';
import { packageFile } from '../model/assets.js';
import { ForgeError } from '../model/errors.js';
import { APPROVALS } from '../model/roles.js';
import { type Pipeline, pipelineSchema } from './pipelines.js';
import { POLICY_PATH, type Policy } from './schema.js';

/** The shipped pipelines, and over them the repository's own. */
export function pipelinesOf(policy: Policy): Map<string, Pipeline> {
  const folder = packageFile('forge/policy/pipelines');
  const shipped = readdirSync(folder).map((file): [string, Pipeline] => [
    basename(file, '.yml'),
    pipelineSchema.parse(parse(readFileSync(join(folder, file), 'utf8'))),
  ]);
  return new Map([...shipped, ...Object.entries(policy.pipelines)]);
}

/** The pipeline that a new run follows, with what the policy adds to every pipeline. */
export function choosePipeline(policy: Policy, asked: string | undefined): { name: string; plan: Pipeline } {
  const name = asked ?? policy.pipeline.default;
  const pipelines = pipelinesOf(policy);
  const pipeline = pipelines.get(name);
  if (pipeline === undefined) {
    throw new ForgeError(
      `There is no pipeline named "${name}"${asked === undefined ? ', which `pipeline.default` asks for' : ''}.`,
      `Choose one of ${[...pipelines.keys()].sort().join(', ')}, or define it under \`pipelines\` in ${POLICY_PATH}.`,
    );
  }
  if (policy.trace.oneToOne && pipeline.heldOut === 'required') {
    throw new ForgeError(
      `The pipeline ${name} requires held-out tests, and \`trace.oneToOne\` allows no second test of a criterion.`,
      `Change one of the two in ${POLICY_PATH}.`,
    );
  }
  const approve = APPROVALS.filter(
    (approval) =>
      [...pipeline.approve, ...policy.pipeline.approve].includes(approval) &&
      (approval !== 'spec' || pipeline.stages.includes('spec')),
  );
  return { name, plan: { ...pipeline, approve, heldOut: policy.trace.oneToOne ? 'none' : pipeline.heldOut } };
}
