import { createHash } from 'node:crypto';
import { areaText, type Finding, listsOf, type Report, scoreText } from './report.js';

const STYLE = `
:root { color-scheme: light dark; --line: #8884; --pass: light-dark(#14662f, #7fdc9c); --fail: light-dark(#a3161f, #ff9b9b); --error: light-dark(#7a4b00, #f2c56b); }
body { font: 1rem/1.5 system-ui, sans-serif; margin: 0; background: light-dark(#fff, #15181d); color: light-dark(#1b2230, #e6e9ef); overflow-wrap: anywhere; }
main { max-width: 60rem; margin: auto; padding: 1rem; }
h1 { font-size: 1.6rem; line-height: 1.25; margin: .25rem 0; } h2 { font-size: 1.2rem; margin-top: 2rem; } h3 { font-size: 1rem; margin: 0; }
.pass { color: var(--pass); } .fail, .is-error { color: var(--fail); } .error, .is-warning { color: var(--error); }
.card { display: flex; flex-wrap: wrap; gap: 1.5rem; align-items: start; } .card > div { flex: 1 1 18rem; }
img { width: 15rem; height: auto; border: 1px solid var(--line); border-radius: 1rem; }
table { width: 100%; border-collapse: collapse; } th, td { text-align: left; vertical-align: top; padding: .6rem .6rem .6rem 0; border-top: 1px solid var(--line); }
th { text-transform: capitalize; white-space: nowrap; } td p, .findings p { margin: .25rem 0; }
.findings { padding-left: 1.5rem; } .findings > li { margin-bottom: 1.25rem; }
pre { white-space: pre-wrap; margin: .4rem 0; padding: .5rem .75rem; background: #8882; border-radius: .4rem; font-size: .85rem; }
`;

/** Markup, as against text. Whatever else is put into `html` is escaped. */
class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

function html(parts: TemplateStringsArray, ...values: (string | Markup | Markup[])[]): Markup {
  const escaped = (value: string | Markup): string =>
    value instanceof Markup ? value.source : value.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
  return new Markup(String.raw({ raw: parts }, ...values.map((value) => [value].flat().map(escaped).join(''))));
}

function findingsHtml(title: string, findings: readonly Finding[]): Markup | string {
  const items = findings.map(
    ({ severity, message, evidence, fix, rule, id }) =>
      html`<li><h3><span class="is-${severity}">${severity}:</span> ${message}</h3><pre>${evidence.join('\n')}</pre><p><b>Fix:</b> ${fix}</p><small>${rule}, ${id}</small></li>`,
  );
  return items.length === 0
    ? ''
    : html`<h2 id="${title.split(' ')[0] ?? ''}">${title}</h2><ol class="findings">${items}</ol>`;
}

/** One file, with no script, that loads nothing. */
export function reportHtml(report: Report, screenshot: Buffer | undefined): string {
  const { url, verdict, headline, areas, findings, fixFirst, error } = report;
  const policy = `default-src 'none'; img-src data:; style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'`;
  const rows = areas.map(
    (area) =>
      html`<tr><th scope="row">${area.area}</th><td><b>${areaText(area)}</b>${area.gaps.map((why) => html`<p>${why}</p>`)}</td></tr>`,
  );
  const lists = listsOf(report).map(
    ([title, items]) => html`<h2>${title}</h2><ul>${items.map((item) => html`<li>${item}</li>`)}</ul>`,
  );
  const picture = screenshot
    ? html`<img alt="The first page on a phone, 375 px wide" src="data:image/jpeg;base64,${screenshot.toString('base64')}">`
    : '';
  return html`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>Launch check of ${url}</title><style>${new Markup(STYLE)}</style>
<main><div class="card"><div><p>Launch check of ${url}</p><h1 class="${verdict}">${headline}</h1>
<p>${error ? `${error.message} ${error.fix}` : `Score: ${scoreText(report)}`}</p><table>${rows}</table>${findings.length > 0 ? html`<p><a href="#Fix">Go to what to fix first</a></p>` : ''}</div>${picture}</div>
${findingsHtml('Other findings', findings.slice(fixFirst.length))}${lists}${findingsHtml('Fix this first', findings.slice(0, fixFirst.length))}</main></html>
`.source;
}
