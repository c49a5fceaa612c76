import type { Change } from '../facts/change.js';
import { traceCriteria } from '../facts/proofs.js';
import type { RunFacts } from '../facts/runs.js';
import { readSpecs } from '../facts/specs.js';
import { TestSources } from '../facts/test-sources.js';
import { criteriaEvidence } from '../gates/evidence.js';
import { stepName } from '../ledger/chain.js';
import { type Link, ledgerLines } from '../ledger/envelope.js';
import { fingerprint } from '../ledger/keys.js';
import type { Predicate } from '../ledger/statement.js';
import { LEDGER_FILE, runFile, taskIn } from '../model/run-folder.js';
import type { TestCase } from '../model/tests.js';
import { clip, listSome } from '../model/words.js';
import { pathClassifier } from '../policy/scopes.js';
import type { DossierChain, DossierLink } from './schema.js';

/** Whoever can push can write a ledger of any length. */
const MOST_LINKS = 1000;
const LONGEST_ISSUE = 70_000;

export async function describeChain(change: Change, run: RunFacts): Promise<DossierChain> {
  const { name, chain, later, notLatest, squashed } = run;
  const read = async (file: string): Promise<string> => (await change.headFiles.read(runFile(name, file))) ?? '';
  const isRefused = chain.trust === 'refused';
  const lines = ledgerLines(await read(LEDGER_FILE)).slice(0, MOST_LINKS);
  const issue = await read('issue.md');
  return {
    name,
    id: chain.links[0]?.predicate.run.id,
    trust: chain.trust,
    finished: chain.next === 'end',
    problem: chain.problem && { message: chain.problem.message, fix: chain.problem.fix, link: chain.problem.line },
    caveats: [
      chain.trust === 'self-attested' && "The base's policy does not list its key, so its links are no evidence.",
      later.sources.length > 0 && `No link covers ${listSome(later.sources, 3)}.`,
      squashed.length > 0 && 'Its commits were squashed, so only the signatures and their order were checked.',
      run.reworked.length > 0 &&
        run.reverifiedAt === undefined &&
        'A rebase changed its commits. It needs a new verify.',
      notLatest?.message,
    ].filter((caveat) => typeof caveat === 'string'),
    issue: clip(taskIn(issue), LONGEST_ISSUE),
    links: lines.map((_, index) => ({
      position: index + 1,
      state: !isRefused ? 'holds' : index + 1 === chain.problem?.line ? 'fails' : 'untrusted',
      ...describeLink(run, chain.links[index]),
    })),
    criteria: isRefused ? [] : await criteriaOf(change, run),
    reviews: isRefused ? [] : reviewsOf(run),
  };
}

function commitOf({ commits }: RunFacts, link: Link | undefined): string | undefined {
  return link && commits.findLast((each) => each.link === link)?.commit.id;
}

function describeLink(run: RunFacts, link: Link | undefined): Omit<DossierLink, 'position' | 'state'> {
  if (link === undefined) return {};
  const { predicate, digest } = link;
  const { role, time, player, usage } = predicate;
  const step = stepName(predicate) as DossierLink['step'];
  const place = { step, role, digest, signer: fingerprint(predicate.signer), commit: commitOf(run, link) };
  // A reader would take a refused ledger's results and reasons for fact.
  if (run.chain.trust === 'refused') return place;
  const said =
    predicate.kind === 'stage' ? { result: predicate.result } : { by: predicate.by, reason: predicate.reason };
  return { ...place, ...said, time, player, usage };
}

function reviewsOf(run: RunFacts): DossierChain['reviews'] {
  const { links } = run.chain;
  return links.flatMap((link, index) => {
    const { predicate } = link;
    if (predicate.kind !== 'stage' || predicate.stage !== 'review') return [];
    const next = (stage: string): Link | undefined =>
      links.slice(index).find((each) => stepName(each.predicate) === stage);
    const fix = predicate.result === 'red' ? commitOf(run, next('implement')) : undefined;
    return [
      { findings: predicate.findings ?? [], commit: commitOf(run, link), fix, reopened: next('tests') !== undefined },
    ];
  });
}

async function criteriaOf(change: Change, run: RunFacts): Promise<DossierChain['criteria']> {
  const specs = await readSpecs(change.headFiles, [runFile(run.name, 'spec.md')], change.mergeBaseFiles);
  const sources = await TestSources.read(change, pathClassifier(change.policy), true);
  const tests = [...lastSeen(run.chain.links.map(({ predicate }) => predicate))].map(([key, status]): TestCase => {
    const parts = key.split(' > ');
    const file = change.headFiles.entries.has(parts[0] as string) ? parts.shift() : undefined;
    return { file, name: parts.pop() ?? '', suite: parts, status };
  });
  return criteriaEvidence((await traceCriteria(specs, tests, sources)).proofs, [run]);
}

function lastSeen(steps: readonly Predicate[]): Map<string, TestCase['status']> {
  const seen = new Map<string, TestCase['status']>();
  for (const step of steps) {
    if (step.kind !== 'stage') continue;
    // GREEN means that nothing is red, so what it does not list was taken out by a tester who was called back.
    if (step.stage === 'implement') for (const [key, status] of seen) if (status === 'failed') seen.delete(key);
    for (const key of step.tests.green) seen.set(key, 'passed');
    for (const key of step.tests.red) seen.set(key, 'failed');
  }
  return seen;
}
