import { claimsByTrailer, trailerRole } from '../facts/role-claims.js';
import type { RunFacts } from '../facts/runs.js';
import type { LedgerCommit } from '../facts/sealed-commits.js';
import type { Commit } from '../git/history.js';
import { pipelineOf } from '../ledger/chain.js';
import type { Link } from '../ledger/envelope.js';
import { revealedBy } from '../ledger/held-out.js';
import { adoptionOf } from '../ledger/statement.js';
import type { Problem } from '../model/problem.js';
import type { Role } from '../model/roles.js';
import { listSome, plural, shortId } from '../model/words.js';
import { rolesClaimedBy } from '../policy/identities.js';
import { UNRECORDED_PIPELINE } from '../policy/pipelines.js';
import { isRegeneratedIn } from '../policy/regenerated.js';
import type { Policy } from '../policy/schema.js';
import { pathClassifier, scopeViolation } from '../policy/scopes.js';
import { judgePathRules } from './denied-paths.js';
import { type GitFacts, type Judgement, joinJudgements } from './gate.js';
import { judgeProtectedPaths } from './protected-paths.js';
import { regeneratedFixtures } from './regenerated-fixtures.js';

/** Is each commit that claims a role proven, and within that role's paths? Who wrote the rest? */
export function provenance(facts: GitFacts): Judgement {
  const { change, ledgers } = facts;
  const { commits, policy } = change;
  const byPath = judgePathRules(facts);
  if (commits.length === 0) {
    const judgement = joinJudgements([{ summary: 'the change has no commits', problems: [] }, byPath]);
    return byPath === undefined ? { ...judgement, skipped: true } : judgement;
  }

  const problems = ledgers.runs.flatMap((run) => [...runProblems(run, policy), ...regeneratedFixtures(run, change)]);
  const sealed = ledgers.runs.flatMap(({ chain, commits: own }) =>
    own.flatMap(({ commit, link }) =>
      (link !== undefined && !ledgers.disowned.has(commit.id)) ||
      (chain.trust === 'refused' && claimsRole(commit, policy))
        ? [{ commit, trust: chain.trust }]
        : [],
    ),
  );
  const { inherited, disowned, plainMerges } = ledgers;
  const sealedIds = new Set(sealed.map(({ commit }) => commit.id));
  const others = commits.filter(({ id }) => ![sealedIds, inherited, disowned, plainMerges].some((ids) => ids.has(id)));
  problems.push(...others.flatMap((commit) => unprovenClaim(commit, ledgers.runs, policy) ?? []));

  const count = (trust: string): number => sealed.filter((entry) => entry.trust === trust).length;
  const parts = [
    count('verified') > 0 && `${count('verified')} by proven roles`,
    count('self-attested') > 0 && `${count('self-attested')} by self-attested roles`,
    count('refused') > 0 && `${count('refused')} in a refused run`,
    inherited.size > 0 && `${inherited.size} of runs that are already merged`,
    disowned.size > 0 && `${disowned.size} no longer proven to be a role's`,
    plainMerges.size > 0 && `${plural(plainMerges.size, 'merge')} that wrote nothing`,
    others.length > 0 &&
      `${others.length} by ${listSome([...new Set(others.map(({ author }) => author.name))], 3)} (as named, unproven)`,
  ];
  const proven = new Set([
    ...sealed.flatMap(({ commit, trust }) => (trust === 'verified' ? [commit.id] : [])),
    ...inherited,
    ...ledgers.runs.flatMap(provenSquash),
  ]);
  const summary = `${plural(commits.length, 'commit')}: ${parts.filter(Boolean).join(', ')}`;
  return joinJudgements([{ summary, problems }, judgeProtectedPaths(facts, proven), byPath]);
}

/** A squash that holds exactly what was verified is the roles' work, unless the run took up someone else's. */
function provenSquash({ chain, squash }: RunFacts): string[] {
  const isRolesAlone = chain.trust === 'verified' && !chain.links.some(({ predicate }) => adoptionOf(predicate));
  return isRolesAlone && squash?.content === 'verified' ? [squash.commit.id] : [];
}

function claims({ author, committer }: Commit, policy: Policy): Role[] {
  return [...rolesClaimedBy(author.email, policy), ...rolesClaimedBy(committer.email, policy)];
}

function claimsRole(commit: Commit, policy: Policy): boolean {
  return claims(commit, policy).length > 0 || trailerRole(commit) !== undefined;
}

function unprovenClaim(commit: Commit, runs: readonly RunFacts[], policy: Policy): Problem | undefined {
  const [role] = claims(commit, policy);
  if (role !== undefined) {
    return {
      rule: 'provenance/unproven-role',
      message: `Commit ${shortId(commit.id)} carries the ${role}'s e-mail address, but holds no signed link. An address proves nothing.`,
      fix: 'Commit it under your own name (`git commit --amend --reset-author`), or remove it.',
    };
  }
  const named = claimsByTrailer(commit, runs);
  if (named === undefined) return undefined;
  return {
    rule: 'provenance/unproven-role',
    message: `Commit ${shortId(commit.id)} names the ${named} in its \`Forge-Role\` trailer, but holds no signed link. A trailer proves nothing.`,
    fix: 'Take the trailer out of its message (`git commit --amend --reset-author`), or remove the commit.',
  };
}

function runProblems({ name, chain, commits }: RunFacts, policy: Policy): Problem[] {
  const problems = commits.flatMap((sealed) => commitProblems(sealed, name, chain.links, policy));
  const claiming = commits.filter(({ commit }) => claimsRole(commit, policy)).length;
  if (chain.trust === 'refused' && claiming > 0) {
    problems.push({
      rule: 'provenance/unproven-role',
      message: `Run ${name} is refused, which leaves ${plural(claiming, 'commit')} claiming a role without proof.`,
      fix: 'Mend what the attestation gate reports.',
    });
  } else if (chain.trust === 'self-attested') {
    problems.push({
      rule: 'provenance/self-attested',
      message: `The roles in run ${name} are vouched for only by whoever ran it.`,
      fix: "Review its commits as that person's own.",
    });
  }
  return problems;
}

function commitProblems(
  { commit, link, writes }: LedgerCommit,
  run: string,
  links: readonly Link[],
  policy: Policy,
): Problem[] {
  if (link === undefined) return [];
  const { role } = link.predicate;
  const scope = { run, policy, pipeline: pipelineOf(links) ?? UNRECORDED_PIPELINE, classify: pathClassifier(policy) };
  const revealed = revealedBy(link, links);
  const isRegenerated = isRegeneratedIn({ role, writes }, scope);
  const problems = writes.flatMap((write): Problem[] => {
    const { path } = write;
    if (isRegenerated(path)) return [];
    const violation = scopeViolation(revealed.includes(path) ? 'tester' : role, write, scope);
    if (violation === undefined) return [];
    return [
      {
        rule: 'provenance/out-of-scope',
        message: `Commit ${shortId(commit.id)} goes beyond its role: ${violation}.`,
        fix: 'Start the run again. If the file is of another kind, say so under `paths` in the policy.',
        path,
      },
    ];
  });
  const claimed = rolesClaimedBy(commit.author.email, policy);
  const other = claimed.length > 0 && !claimed.includes(role) ? claimed[0] : trailerRole(commit);
  if (other !== undefined && other !== role) {
    problems.push({
      rule: 'provenance/wrong-author',
      message: `Commit ${shortId(commit.id)} is authored as the ${other}, but its link is the ${role}'s.`,
      fix: 'Restore the commit as the run pushed it.',
    });
  }
  return problems;
}
