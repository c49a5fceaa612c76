import { plural } from '../model/words.js';
import { breachOf } from './contract.js';
import type { Case, Definition, Example } from './definition.js';
import { canonical, shown } from './json.js';
import { type Result, runInQuickJs } from './quickjs.js';
import { staticProblems } from './static-policy.js';

/** Each may have taken the whole time limit. */
const MOST_STOPS = 2;

export interface Proof {
  /** Empty when it holds. */
  problems: string[];
  failed: Case[];
}

/** One call, held to the contract on both sides. */
export async function callCapability({ source, input, output }: Definition, payload: unknown): Promise<Result> {
  const refusal = breachOf(input, payload);
  if (refusal !== undefined) return { threw: `The payload breaks the contract (${refusal})` };
  const result = await runInQuickJs(source.join('\n'), payload);
  const breach = 'value' in result ? breachOf(output, result.value) : undefined;
  return breach === undefined ? result : { stopped: `its result breaks the contract (${breach})` };
}

export function meets(result: Result, { expect, refused }: Example): boolean {
  return refused ? 'threw' in result : 'value' in result && canonical(result.value) === canonical(expect);
}

export function describeResult(result: Result): string {
  if ('value' in result) return `gave ${shown(result.value)}`;
  return 'threw' in result ? `refused it: ${result.threw}` : `was stopped: ${result.stopped}`;
}

/**
 * Runs everything that trust rests on. `reported` are the cases that earlier versions got wrong. Before another role
 * has had its turn, `awaitsChallenge` leaves out the need for adversarial cases.
 */
export async function prove(
  definition: Definition,
  reported: readonly Case[],
  { awaitsChallenge = false }: { awaitsChallenge?: boolean } = {},
): Promise<Proof> {
  const problems = await staticProblems(definition.source.join('\n'));
  if (problems.length > 0) return { problems, failed: [] };
  const cases = [...definition.cases, ...reported];
  problems.push(...gapsIn(definition.cases, awaitsChallenge));
  const failed: Case[] = [];
  let stops = 0;
  for (const each of cases) {
    const result = await callCapability(definition, each.payload);
    if (meets(result, each)) continue;
    failed.push(each);
    const wanted = each.refused ? 'a refusal' : shown(each.expect);
    problems.push(`The ${each.kind} case ${shown(each.payload)} expects ${wanted}, and it ${describeResult(result)}.`);
    if ('stopped' in result && ++stops >= MOST_STOPS) break;
  }
  return { problems, failed };
}

function gapsIn(cases: readonly Case[], awaitsChallenge: boolean): string[] {
  const of = (kind: Case['kind']): Case[] => cases.filter((each) => each.kind === kind);
  const results = new Set(of('normal').flatMap(({ expect, refused }) => (refused ? [] : [canonical(expect)])));
  const needs: [isMet: boolean, what: string][] = [
    [results.size >= 2, 'two normal cases with different results'],
    [of('edge').length > 0, 'an edge case'],
    [of('contract').some(({ refused }) => refused), 'a contract case whose payload is refused'],
  ];
  return [
    ...needs.flatMap(([isMet, what]) => (isMet ? [] : [`It needs ${what}.`])),
    ...repeatsIn(cases, []),
    ...(awaitsChallenge ? [] : weaknessOf(of('adversarial'))),
  ];
}

function repeatsIn(cases: readonly Example[], known: readonly Example[]): string[] {
  const seen = new Set(known.map(({ payload }) => canonical(payload)));
  return cases.flatMap(({ payload }) => {
    const key = canonical(payload);
    if (seen.has(key)) return [`Another case has the payload ${shown(payload)} already.`];
    seen.add(key);
    return [];
  });
}

/** Refusing is easy, so a challenge of refusals alone would try nothing. */
function weaknessOf(adversarial: readonly Example[]): string[] {
  if (adversarial.length >= 2 && adversarial.some(({ refused }) => !refused)) return [];
  return [`It needs two adversarial cases, one of them with a result, and has ${plural(adversarial.length, 'case')}.`];
}

/** Why these cases are no fair challenge. That is their author's fault, and says nothing of the function. */
export function challengeProblems(
  definition: Definition,
  cases: readonly Example[],
  reported: readonly Case[],
): string[] {
  return [
    ...weaknessOf(cases),
    ...repeatsIn(cases, [...definition.cases, ...reported]),
    ...cases.flatMap((each) => outsideContract(definition, each) ?? []),
  ];
}

/** No function could meet such a case. */
export function outsideContract({ input, output }: Definition, example: Example): string | undefined {
  if (example.refused) return undefined;
  const [given, wanted] = [breachOf(input, example.payload), breachOf(output, example.expect)];
  if (given !== undefined) return `The contract refuses the payload ${shown(example.payload)} (${given}).`;
  return wanted && `The contract does not allow the result ${shown(example.expect)} (${wanted}).`;
}
