import { GRADES, type Grade } from '../forge/eval/grade.js';
import type { EvalResults, TrialResult } from '../forge/eval/results.js';
import type { ArmSummary, Figures } from '../forge/eval/summary.js';
import {
  caveatsOf,
  comparisonsOf,
  describeScope,
  describeShare,
  figureRows,
  GRADE_WORDS,
} from '../forge/eval/wording.js';
import { clip, listSome } from '../forge/model/words.js';
import { plainText } from '../forge/report/escape.js';
import { describeDuration, describeUsage } from '../forge/report/usage.js';
import { html, type Markup } from './markup.js';

/** So that no grade is told by its colour alone. */
const SIGNS: Record<Grade, string> = {
  solved: '✓',
  'right-stop': '■',
  'gave-up': '□',
  needless: '~',
  unfinished: '…',
  'false-no-change': '!',
  'false-ready': '✗',
};

const STYLE = html`
:root { color-scheme: light dark; --line: #8885; --soft: #8881; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 0 auto; padding: 1rem; overflow-wrap: break-word; }
h1 { margin-bottom: 0; } h2 { margin-top: 2.2rem; font-size: 1.2rem; } h3 { font-size: 1rem; margin: 1rem 0 .3rem; }
.caveat { border-left: 4px solid #c77700; background: var(--soft); padding: .5rem .8rem; }
.cards { display: flex; flex-wrap: wrap; gap: 1rem; }
.cards p { flex: 1 1 14rem; margin: 0; padding: 1rem; border: 1px solid var(--line); border-radius: 8px; }
.cards strong { display: block; font-size: 1.8rem; }
.row { display: flex; align-items: center; gap: .5rem; margin: 3px 0; } .row > small { flex: 0 0 4.2rem; }
.bar { display: flex; flex: 1; gap: 2px; } .bar span { flex-basis: 0; min-width: fit-content; padding: .3rem; }
.row + .row .bar span { padding-block: 0; font-size: .85rem; }
.grade { color: #fff; border-radius: 3px; padding: 0 .3rem; text-align: center; white-space: nowrap; }
.solved { background: #17703a; } .right-stop { background: #1c5fb0; } .gave-up { background: #5d6877; }
.needless { background: #7347b5; } .unfinished { background: #3d3d3d; }
.false-no-change { background: #9c5400; } .false-ready { background: #c0192b; }
.legend { list-style: none; padding: 0; font-size: .9rem; } .legend .grade { display: inline-block; width: 1rem; }
.wide { overflow-x: auto; } table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; vertical-align: top; padding: .35rem .6rem .35rem 0; border-bottom: 1px solid var(--line); }
tbody th { font-weight: normal; } summary { cursor: pointer; white-space: nowrap; }
details p { white-space: pre-wrap; overflow-wrap: anywhere; max-width: 24rem; font-size: .85rem; margin: .3rem 0; }
`;

/** One file, with no script and nothing to fetch. */
export function evalPage(results: EvalResults): string {
  const { arms, tasks, trials, errors } = results;
  const taskRows = tasks.map(({ id, kind, title }) => [
    html`${id}<br><small>${kind}: ${plainText(title)}</small>`,
    ...arms.map(({ name }) => html`${trials.filter(({ task, arm }) => task === id && arm === name).map(trialCell)}`),
  ]);
  const errorItems = errors.map(({ task, arm, message }) => html`<li>${task}, ${arm}: ${plainText(message)}</li>`);
  return `${html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Forgegate evaluation${results.scripted && ' (scripted)'}</title>
<style>${STYLE}</style>
<main>
<h1>Forgegate evaluation</h1>
<p>${describeScope(results)}. Hidden tests gave every grade, and no model judged anything.</p>
${caveatsOf(results).map((caveat) => html`<p class="caveat">${caveat}</p>`)}
<h2>False ready</h2>
<div class="cards">${arms.map(headline)}</div>
${comparisonsOf(results).map((sentence) => html`<p>${sentence}</p>`)}
<h2>How the trials ended</h2>
${arms.map(chart)}
<ul class="legend">${GRADES.map((grade) => html`<li>${badge(grade, '')} <b>${GRADE_WORDS[grade][0]}.</b> ${GRADE_WORDS[grade][1]}.</li>`)}</ul>
${table('Figures', ['Figure', ...arms.map(({ name }) => name)], figureRows(results))}
${table('Tasks', ['Task', ...arms.map(({ name }) => name)], taskRows)}
${errors.length > 0 && html`<h2>Trials that could not run</h2><ul>${errorItems}</ul>`}
</main>
</html>`}\n`;
}

function headline({ name, falseReady, solved }: ArmSummary): Markup {
  if (falseReady.of === 0)
    return html`<p>${name}<strong>Not measured</strong> since it never said “ready”. It solved ${describeShare(solved)}.</p>`;
  return html`<p>${name}<strong>${describeShare(falseReady)}</strong> of its “ready” were false. It solved ${describeShare(solved)}.</p>`;
}

function badge(grade: Grade, text: string): Markup {
  return html`<span class="grade ${grade}">${SIGNS[grade]}${text}</span>`;
}

function chart(arm: ArmSummary): Markup {
  const repeats = arm.repeats.length > 1 ? arm.repeats : [];
  return html`<h3>${arm.name}</h3><div>${bar('All', arm)}${repeats.map((each) => bar(`Repeat ${each.repeat}`, each))}</div>`;
}

function bar(label: string, { grades }: Figures): Markup {
  const present = GRADES.filter((grade) => grades[grade] > 0);
  const spoken = present.map((grade) => `${GRADE_WORDS[grade][0]}: ${grades[grade]}`).join(', ') || 'No trial yet';
  const parts = present.map(
    (grade) =>
      html`<span class="grade ${grade}" style="flex-grow: ${grades[grade]}" title="${GRADE_WORDS[grade][0]}">${SIGNS[grade]} ${grades[grade]}</span>`,
  );
  return html`<div class="row"><small>${label}</small><div class="bar" role="img" aria-label="${spoken}">${parts}</div></div>`;
}

function table(title: string, headings: readonly string[], rows: readonly (Markup | string)[][]): Markup {
  const body = rows.map(
    ([label, ...cells]) => html`<tr><th scope="row">${label}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>\n`,
  );
  return html`<h2>${title}</h2><div class="wide" role="region" aria-label="${title}" tabindex="0"><table>
<thead><tr>${headings.map((heading) => html`<th scope="col">${heading}</th>`)}</tr></thead>
<tbody>${body}</tbody></table></div>`;
}

function trialCell({ grade, outcome, reason, unmet, usage, seconds, repository }: TrialResult): Markup {
  return html`<details><summary>${badge(grade, ` ${GRADE_WORDS[grade][0]}`)}</summary>
<p>${outcome}: ${clip(plainText(reason), 1500)}</p>
${unmet.length > 0 && html`<p>Does not pass: ${plainText(listSome(unmet))}</p>`}
<p>${describeDuration(1000 * seconds)}, ${describeUsage(usage)}. Its commits are in ${repository}</p></details>`;
}
