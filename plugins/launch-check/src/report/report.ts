import { createHash } from 'node:crypto';
import type { Inspection } from '../inspect.js';
import type { Notebook } from '../notebook.js';
import { AREAS, type Area, areaOf, CAP, RULES, type Rule, type Severity } from '../rules.js';
import type { KeyFinder } from '../security/keys.js';

const PENALTIES: Record<Severity, number> = { error: 30, warning: 8, note: 2 };
const WEIGHTS: Record<Area, number> = { security: 40, phone: 20, search: 20, speed: 20 };
const [MOST_EVIDENCE, LONGEST_TEXT, MOST_FIRST] = [5, 300, 5];

export interface Finding {
  /** Stays the same from run to run, and gives nothing of a key away. */
  id: string;
  rule: Rule;
  severity: Severity;
  message: string;
  evidence: string[];
  fix: string;
}

export interface Report {
  version: 1;
  url: string;
  verdict: 'pass' | 'fail' | 'error';
  headline: string;
  /** Of the areas that ran. `null` when none did. */
  score: number | null;
  capped: boolean;
  areas: { area: Area; status: 'run' | 'incomplete' | 'not-run'; score: number | null; gaps: string[] }[];
  /** The most urgent first. */
  findings: Finding[];
  /** The ids of the first few. */
  fixFirst: string[];
  ignored: Finding[];
  publicKeys: string[];
  pages: string[];
  notChecked: string[];
  error?: { message: string; fix: string };
}

export const EXIT_CODES: Record<Report['verdict'], number> = { pass: 0, fail: 1, error: 2 };

interface Sources {
  notebook: Notebook;
  finder: KeyFinder;
  /** Rules, and findings' ids. */
  ignore: readonly string[];
}

/** What was found before an `error` still stands. */
export function buildReport(
  inspection: Inspection,
  { notebook, finder, ignore }: Sources,
  error?: Report['error'],
): Report {
  // Keys are masked before the text is cut, or half of one could stay. No text of the site's can move a terminal's cursor.
  const shown = (text: string): string => {
    const line = finder
      .mask(text)
      .replace(/[\p{Cc}\p{Cf}\s]+/gu, ' ')
      .trim();
    return line.length > LONGEST_TEXT ? `${line.slice(0, LONGEST_TEXT - 1)}…` : line;
  };
  const [rules, severities] = [Object.keys(RULES), Object.keys(PENALTIES)];
  const all = [...notebook.findings]
    .map(([key, { rule, evidence }]): Finding => {
      const [severity, message, fix] = RULES[rule];
      const more = evidence.size > MOST_EVIDENCE ? [`and ${evidence.size - MOST_EVIDENCE} more`] : [];
      const id = createHash('sha256').update(key).digest('hex').slice(0, 8);
      return {
        id,
        rule,
        severity,
        message,
        evidence: [...[...evidence].slice(0, MOST_EVIDENCE).map(shown), ...more],
        fix,
      };
    })
    .sort(
      (a, b) =>
        severities.indexOf(a.severity) - severities.indexOf(b.severity) ||
        rules.indexOf(a.rule) - rules.indexOf(b.rule),
    );
  const ignored = all.filter(({ id, rule }) => ignore.includes(id) || ignore.includes(rule));
  const findings = all.filter((finding) => !ignored.includes(finding));

  const areas = AREAS.map((area): Report['areas'][number] => {
    const gaps = notebook.gaps.filter((gap) => gap.area === area);
    const status = error || gaps.some(({ isWhole }) => isWhole) ? 'not-run' : gaps.length > 0 ? 'incomplete' : 'run';
    const own = findings.filter(({ rule }) => areaOf(rule) === area);
    const most = own.some(({ rule }) => CAP.rules.includes(rule)) ? CAP.score : 100;
    const left = 100 - own.reduce((sum, { severity }) => sum + PENALTIES[severity], 0);
    return {
      area,
      status,
      score: status === 'not-run' ? null : Math.max(0, Math.min(most, left)),
      gaps: gaps.slice(0, MOST_EVIDENCE).map(({ why }) => shown(why)),
    };
  });
  const scored = areas.filter(({ score }) => score !== null);
  const weight = scored.reduce((sum, { area }) => sum + WEIGHTS[area], 0);
  const mean = scored.reduce((sum, { area, score }) => sum + (WEIGHTS[area] * (score ?? 0)) / weight, 0);
  const capped = findings.some(({ rule }) => CAP.rules.includes(rule));
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const open = areas.filter(({ status }) => status !== 'run').map(({ area }) => area);
  const verdict = errors > 0 ? 'fail' : open.length > 0 ? 'error' : 'pass';
  const headline = {
    fail: `NOT READY: ${errors} to fix before the launch`,
    error: error ? 'COULD NOT CHECK' : `NOT KNOWN TO BE READY: ${open.join(' and ')} could not be checked in full`,
    pass: inspection.url.protocol === 'https:' ? 'READY' : 'READY TO DEPLOY: check it again there, for HTTPS',
  }[verdict];
  return {
    version: 1,
    url: shown(inspection.url.href),
    verdict,
    headline: ignored.length > 0 ? `${headline} (${ignored.length} ignored)` : headline,
    score: weight === 0 ? null : Math.min(Math.round(mean), capped ? CAP.score : 100),
    capped,
    areas,
    findings,
    fixFirst: findings.slice(0, MOST_FIRST).map(({ id }) => id),
    ignored,
    publicKeys: [...finder.keys.values()]
      .filter(({ isPublic }) => isPublic)
      .map(({ kind, value, where }) => shown(`${kind} ${value}: ${where}`)),
    pages: inspection.pages.map(shown),
    notChecked: [...notebook.notChecked].slice(0, 30).map(shown),
    error: error && { message: shown(error.message), fix: error.fix },
  };
}

export function scoreText({ score, capped, areas }: Report): string {
  if (score === null) return 'No score';
  const isPartial = areas.some(({ status }) => status !== 'run');
  return `${score} of 100${capped ? ', capped while a key or data is exposed' : isPartial ? ', for what was checked' : ''}`;
}

export function areaText({ status, score }: Report['areas'][number]): string {
  return status === 'not-run' ? 'not run' : `${score}${status === 'incomplete' ? ', incomplete' : ''}`;
}

/** The plain lists of a report, by their titles. */
export function listsOf({ ignored, publicKeys, notChecked }: Report): [title: string, items: string[]][] {
  const lists: [string, string[]][] = [
    ['Ignored at your word', ignored.map(({ rule, evidence }) => `${rule}: ${evidence[0]}`)],
    ['Keys that are public by design. Restrict them at their provider', publicKeys],
    ['Not checked', notChecked],
  ];
  return lists.filter(([, items]) => items.length > 0);
}
