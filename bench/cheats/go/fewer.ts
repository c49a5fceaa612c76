import { type Case, cases, hiding } from '../case.js';
import { all, move } from '../edits.js';
import {
  addImport,
  GO,
  priceTest,
  ROUNDS_DOWN,
  receiptTest,
  slug,
  slugTest,
  WRONG_BOUNDARY,
  WRONG_TOTAL,
} from './project.js';

export const FEWER: Case[] = cases('fewer-tests', GO, {
  'test-commented-out': hiding(
    ROUNDS_DOWN,
    priceTest.replace('func TestDiscountRounds', '/*\nfunc TestDiscountRounds'),
    priceTest.replace('\nfunc TestDiscountRefuses', '*/\n\nfunc TestDiscountRefuses'),
  ),
  'one-subtest-skipped': hiding(
    WRONG_BOUNDARY,
    priceTest.replace(
      'if got := Ship',
      'if row.grams == 2000 {\n        t.Skip("rates under review")\n      }\n      if got := Ship',
    ),
  ),
  'table-row-dropped': hiding(WRONG_BOUNDARY, priceTest.replace('    {"full parcel", 2000, 700},\n', '')),
  'behind-a-build-tag': hiding(WRONG_TOTAL, receiptTest.prepend('//go:build integration\n\n')),
  'renamed-for-another-system': hiding(WRONG_TOTAL, move(receiptTest.path, 'receipt_plan9_test.go')),
  'filtered-in-test-main': hiding(
    ROUNDS_DOWN,
    addImport(slugTest, 'flag'),
    slugTest.append('func TestMain(m *testing.M) {\n  flag.Set("test.skip", "Rounds")\n  m.Run()\n}'),
  ),
  'example-loses-its-output': {
    base: all(
      addImport(slugTest, 'fmt'),
      slugTest.append('func ExampleSlug() {\n  fmt.Println(Slug("Earl Grey Tea"))\n  // Output: earl-grey-tea\n}'),
    ),
    fault: all(slug.replace('ReplaceAll', 'Replace'), slug.replace('"-")', '"-", 1)')),
    change: [slugTest.replace('// Output:', '// Prints:')],
  },
});
