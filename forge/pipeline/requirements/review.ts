import { testsTitled } from '../../facts/proofs.js';
import { readFileAt } from '../../git/trees.js';
import { runFile } from '../../model/run-folder.js';
import { fullTitle, testKey } from '../../model/tests.js';
import { clip } from '../../model/words.js';
import { readReview } from '../../spec/review.js';
import type { StageContext } from '../context.js';
import type { Draft } from '../desk.js';
import { reviewsSoFar } from '../next.js';
import { observe } from '../observe.js';
import { objectionsToNewTests } from './red-tests.js';
import { NO_TESTS, type Ruling } from './ruling.js';
import { objectionsToSilence } from './withdrawn.js';

export async function requireProvenFindings(context: StageContext, draft: Draft): Promise<Ruling> {
  const { repo, branch } = context;
  const path = runFile(branch.header.run.name, `review-${reviewsSoFar(branch.steps) + 1}.md`);
  const text = await readFileAt(repo, draft.tree, path);
  if (!text?.trim())
    return { objections: [`Write ${path}, even if you found nothing.`], seen: { result: 'pass', tests: NO_TESTS } };

  const review = readReview(context.redact(text));
  const seen = await observe(context, draft);
  const objections = await objectionsToNewTests(context, draft, seen);
  const added = draft.writes.map((write) => write.path);
  const ownRed = seen.red.filter(({ file }) => file === undefined || added.includes(file));
  const findings = review.findings.map((finding) => ({
    ...finding,
    proof: finding.tests.flatMap((title) => testsTitled(title, ownRed)),
  }));
  if (objections.length === 0) {
    objections.push(
      ...review.malformed.map(
        (what) =>
          `${what} is not read as a finding, which needs a priority and a text in just this form: \`- F-1 (P1): what goes wrong\`.`,
      ),
    );
    for (const { id, tests } of review.findings) {
      for (const title of tests.filter((candidate) => testsTitled(candidate, ownRed).length === 0)) {
        objections.push(
          `${id} names the test "${title}", but no new test of exactly that title fails. Correct it, or drop the \`test:\` line.`,
        );
      }
    }
    for (const test of seen.red.filter((candidate) => !findings.some(({ proof }) => proof.includes(candidate)))) {
      objections.push(
        `"${fullTitle(test)}" fails, but is not a new test that a finding names on a \`test:\` line. Put that line, indented and with the title alone, inside the finding's list item; or undo what broke the test.`,
      );
    }
    if (seen.red.length === 0) objections.push(...(await objectionsToSilence(context, draft, seen.tests)));
  }
  return {
    objections,
    seen: {
      result: seen.red.length > 0 ? 'red' : 'pass',
      tests: { red: seen.red.map(testKey), green: [] },
      findings: findings.map(({ id, priority, text: finding, proof }) => ({
        id,
        priority,
        text: clip(finding, 1000),
        tests: proof.map(testKey).map(context.redact),
      })),
    },
  };
}
