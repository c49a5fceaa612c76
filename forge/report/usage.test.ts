import MarkdownIt from 'markdown-it';
import { PLAYER, used } from '../../test/support/books.js';
import { type Cost, NO_USAGE } from '../model/usage.js';
import { costsMarkdown, costsText, describeTotal } from './usage.js';

const priced: Cost = { role: 'spec', player: PLAYER, usage: used(12_000, 300, { cachedTokens: 9000, cost: 0.25 }) };
const unpriced: Cost = {
  role: 'tester',
  player: { engine: 'codex', model: 'local/small', scripted: false },
  usage: used(500, 20, { cost: null }),
};
const scripted: Cost = { role: 'reviewer', player: { ...PLAYER, scripted: true }, usage: NO_USAGE };

test('cost is shown for each role and model, with cached tokens apart', () => {
  expect(costsText([priced, unpriced, priced, scripted]).split('\n')).toEqual([
    'Role      Model                            Input  Cached input  Output             Cost',
    'spec      anthropic/large                  6,000        18,000     600            $0.50',
    'tester    local/small (codex)                500             0      20    price unknown',
    'reviewer  scripted replies, no real model      0             0       0         scripted',
    'Total                                      6,500        18,000     620  $0.50 + unknown',
    '',
  ]);
});

test.each([
  [[unpriced, scripted], 'price unknown'],
  [[{ ...priced, usage: used(1, 0) }], 'under $0.01'],
  [[scripted], 'scripted'],
])('a total is never taken for free: %#', (costs, expected) => {
  expect(describeTotal(costs)).toBe(expected);
});

test('a model’s name stays text', () => {
  const costs = [{ ...priced, player: { ...PLAYER, model: 'a|b\n<img src=x> @someone \u001b[2J' } }];
  const html = new MarkdownIt({ html: true }).render(costsMarkdown(costs));
  expect(html.match(/<td/g)).toHaveLength(6);
  expect(html).toContain('>$0.25<');
  expect(html).not.toMatch(/<img|@someone/);
  expect(costsText(costs).trimEnd().replace('\n', '')).not.toMatch(/\p{Cc}/u);
});
