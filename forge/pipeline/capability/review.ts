import type { Case, Definition, Example } from '../../capabilities/definition.js';
import { readChallenge } from '../../capabilities/drafts.js';
import { shown } from '../../capabilities/json.js';
import { callCapability, challengeProblems, describeResult, meets } from '../../capabilities/prove.js';
import { personalDataIn } from '../../capabilities/sensitive.js';
import { ForgeError } from '../../model/errors.js';
import { quoted } from '../quoting.js';
import { orObjection, RoleStopped, sit, type Workshop } from './sitting.js';

/** A fresh reviewer's adversarial cases. They are fair ones, whether or not the function passes them. */
export function reviewCapability(
  workshop: Workshop,
  definition: Definition,
  reported: readonly Case[],
): Promise<{ examples: Example[]; by: string }> {
  const { source, ...outline } = definition;
  const brief = [
    '# Your task\n\nWrite adversarial cases for this capability.',
    quoted('capability.json', JSON.stringify({ ...outline, cases: [...outline.cases, ...reported] }, null, 2)),
    quoted('run.js', source.join('\n')),
  ].join('\n\n');
  const read = (dir: string): { examples: Example[]; objections: string[] } => {
    const examples = orObjection(() => readChallenge(dir));
    if (examples instanceof ForgeError) return { examples: [], objections: [examples.message] };
    const personal = personalDataIn(examples).map((kind) => `A case holds ${kind}. Use a value reserved for examples.`);
    return { examples, objections: [...challengeProblems(definition, examples, reported), ...personal] };
  };
  const test = async (dir: string): Promise<string> => {
    const { examples, objections: lines } = read(dir);
    for (const example of examples) {
      const result = await callCapability(definition, example.payload);
      lines.push(
        `${meets(result, example) ? 'passed' : 'FAILED'} ${shown(example.payload)}: it ${describeResult(result)}`,
      );
    }
    return lines.join('\n');
  };
  return sit(workshop, { role: 'reviewer', brief, files: {}, test }, async ({ dir, name, work }) => {
    let feedback: string | undefined;
    for (let attempt = 0; attempt <= workshop.policy.pipeline.repairs; attempt += 1) {
      await work(feedback);
      const { examples, objections } = read(dir);
      if (objections.length === 0) return { examples, by: name };
      workshop.emit({ type: 'stage-rejected', stage: 'review', reason: objections.join('\n') });
      feedback = `Your cases were turned down:\n\n${objections.join('\n')}\n\nMend them and submit again.`;
    }
    throw new RoleStopped('reviewer', { status: 'blocked', summary: feedback?.split('\n\n')[1] ?? '' });
  });
}
