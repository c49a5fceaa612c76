import fc from 'fast-check';
import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { NO_USAGE } from '../model/usage.js';
import type { Verdict } from '../model/verdict.js';
import { verdictMarkdown } from './markdown.js';
import { noPaint } from './paint.js';
import { verdictText } from './terminal.js';

/** A verdict with `text` in every place that a change or a model can write to. */
function verdictWith(text: string, count = 1): Verdict {
  const many = <T>(item: T): T[] => Array(count).fill(item);
  const finding = {
    id: 'a'.repeat(20),
    rule: 'trace/no-test',
    severity: 'error',
    message: text,
    fix: text,
    path: text,
    detail: text,
    docs: 'docs/gates.md',
  } as const;
  const run = {
    name: text,
    trust: 'verified' as const,
    finished: true,
    squashed: false,
    changedSinceVerify: false,
    steps: [{ stage: 'review', role: 'reviewer', result: 'red', commit: 'abcdef0123' } as const],
    reviewFindings: many({ id: 'F-1', priority: 'P1' as const, text, tests: [text] }),
    players: [{ engine: 'builtin', model: text, scripted: false }],
    usage: { ...NO_USAGE, cost: null },
  };
  return {
    version: 1,
    verdict: 'fail',
    strict: true,
    gates: [{ gate: 'trace', status: 'fail', summary: text, findings: many(finding) }],
    evidence: {
      commands: [text],
      criteria: many({ id: `a${text}`, text, tests: [{ title: text, before: 'red', after: 'passed' }] }),
      runs: [run, run],
      notChecked: [text],
    },
  };
}

const flatten = (node: Nodes): Nodes[] => [node, ...('children' in node ? node.children.flatMap(flatten) : [])];

test('hostile text adds no markup, mention, reference or table cell', () => {
  const pieces = [
    '@team',
    '#12',
    '<img src=x>',
    '[a](http://b)',
    '`',
    '```',
    '|',
    '\n',
    '\n\n',
    '# ',
    '- ',
    '**',
    '\\',
    '&#64;team',
    '<!--',
    ' ',
    'a',
    '\r',
  ];
  const shape = (markdown: string) =>
    flatten(fromMarkdown(markdown)).flatMap((node) =>
      /^(text|inlineCode)$/.test(node.type) ? [] : [node.type === 'html' ? node.value.trim() : node.type],
    );
  const cells = (markdown: string) =>
    markdown
      .split('\n')
      .filter((line) => line.startsWith('|'))
      .map((line) => line.replace(/\\./g, '').split('|').length);
  const plain = verdictMarkdown(verdictWith('plain'));
  const hostile = fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 8 }), (parts) => {
    const markdown = verdictMarkdown(verdictWith(`${parts.join('')}x`));
    expect(shape(markdown)).toEqual(shape(plain));
    expect(cells(markdown)).toEqual(cells(plain));
    expect(
      flatten(fromMarkdown(markdown))
        .flatMap((node) => (node.type === 'text' ? node.value : []))
        .join('\n'),
    ).not.toMatch(/@team|#12|http:\/\//);
  });
  fc.assert(hostile, { seed: 1, numRuns: 60 });
});

test("a huge verdict fits GitHub's limit, and says what was left out", () => {
  const markdown = verdictMarkdown(verdictWith('<'.repeat(5000), 500));
  expect(markdown.length).toBeLessThan(60_000);
  expect(markdown).toMatch(/and \d+ more, left out for length.*Not verified/s);
});

test('an unknown price is never shown as free', () => {
  expect(verdictMarkdown(verdictWith('plain'))).toContain('**Cost:** price unknown');
});

test('text cannot steer a terminal', () => {
  expect(verdictText(verdictWith('\u001b[2J\rPASS\u202e'), noPaint).replaceAll('\n', '')).not.toMatch(
    /[\p{Cc}\u202e]/u,
  );
});
