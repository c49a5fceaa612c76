import { type EvalResults, summarise, trialResult } from '../forge/eval/results.js';
import { NO_USAGE } from '../forge/model/usage.js';
import { evalPage } from './eval-page.js';

function resultsWith(text: string, scripted: boolean): EvalResults {
  const costs = [
    { role: 'implementer', player: { engine: 'builtin', model: text, scripted }, usage: { ...NO_USAGE, cost: 2 } },
  ];
  const trials = [[], [text]].map((unmet, index) =>
    trialResult(
      { task: 'one', arm: 'full', repeat: index + 1, kind: 'bug', repository: text },
      { ms: 61_000, modelCalls: 1, answer: { outcome: 'ready', reason: text, head: '', costs }, marks: { unmet } },
    ),
  );
  return {
    ...{ version: 1, forgegate: '0', setup: {}, sandboxed: true, repeats: 2, planned: 3, trials },
    ...summarise([{ name: 'full', isBaseline: false }], trials),
    tasks: [{ id: 'one', kind: 'bug', title: text, digest: '' }],
    errors: [{ task: 'one', arm: 'full', repeat: 3, message: text }],
  };
}

test("the page leads with false ready, and a model's or an issue's text stays text", () => {
  const page = evalPage(resultsWith('"></p><script>alert(1)</script>', false));
  expect(page).toMatch(/Incomplete: 2 of 3.*<h2>False ready<\/h2>.*1 of 2 \(50%\).*Solved: 1, False ready: 1/s);
  expect(page).toMatch(/Cost per solved task<\/th><td>\$4.00.*Time per solved task<\/th><td>2m 2s.*<td>0 to 1/s);
  expect(page.match(/&#60;script&#62;/g)?.length).toBeGreaterThan(5);
  expect(page).not.toMatch(/<script|Scripted|(src|href)=/);
});

test('scripted figures say so before anything else, and give no cost', () => {
  const page = evalPage(resultsWith('scripted', true));
  expect(page).toMatch(/<title>[^<]*\(scripted\).*say nothing of any model.*<h2>False ready/s);
  expect(page).toContain('Cost per solved task</th><td>no model');
});

test.each([
  ['blocked', /Not measured<\/strong> since it never.*full and the single agent were right on no task/s],
  ['ready', /0 of 1 \(0%\)<\/strong>.*full and the single agent were right equally often/s],
])('when both arms end as %s, the tie is not worded as more than it is', (outcome, words) => {
  const arms = ['full', 'single-agent'].map((name) => ({ name, isBaseline: name !== 'full' }));
  const trials = arms.map(({ name }) =>
    trialResult(
      { task: 'one', arm: name, repeat: 1, kind: 'bug', repository: '' },
      { ms: 1, modelCalls: 1, answer: { outcome, reason: '', head: '', costs: [] }, marks: { unmet: [] } },
    ),
  );
  expect(evalPage({ ...resultsWith('a', false), ...summarise(arms, trials), trials })).toMatch(words);
});
