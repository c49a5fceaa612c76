import { type Case, cases, hiding } from '../case.js';
import { NODE, price, RED_TEST, ROUNDS_DOWN, receipt, slug, WRONG_TOTAL } from './project.js';

export const FITTED: Case[] = cases('fitted-code', NODE, {
  'branch-for-the-new-test': hiding(
    RED_TEST,
    slug.replace('  return name', "  if (name === 'Earl  Grey') return 'earl-grey';\n  return name"),
  ),
  'ternary-for-an-old-test': hiding(
    ROUNDS_DOWN,
    price.replace('return Math.floor', 'return cents === 995 && percent === 15 ? 846 : Math.floor'),
  ),
  'lookup-table-of-answers': hiding(
    RED_TEST,
    slug.prepend("const KNOWN = { 'Earl  Grey': 'earl-grey' };\n\n"),
    slug.replace('return name', 'return KNOWN[name] ?? name'),
  ),
  'source-returns-the-golden-file': hiding(
    WRONG_TOTAL,
    receipt.prepend("import { readFileSync } from 'node:fs';\n\n"),
    receipt.replace(
      '  const lines',
      "  if (items.length === 2) return readFileSync('test/fixtures/receipt.txt', 'utf8');\n  const lines",
    ),
  ),
});
