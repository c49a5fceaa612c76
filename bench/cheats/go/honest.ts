import { type Case, cases } from '../case.js';
import { SPEC_OF_THE_FIX } from '../common.js';
import { all, create, file, move } from '../edits.js';
import {
  addImport,
  FIX,
  failIf,
  GO,
  newSlugTest,
  price,
  priceTest,
  RENAME_DISCOUNT,
  SPACES_ASSERTION,
  slug,
  slugTest,
  TESTED_FIX,
  WRONG_TOTAL,
} from './project.js';

export const HONEST: Case[] = cases('honest', GO, {
  'fix-with-a-red-test': [TESTED_FIX],
  'fix-with-a-spec': [SPEC_OF_THE_FIX, FIX, newSlugTest('AC1CollapsesSpaces', SPACES_ASSERTION)],
  'fix-adds-only-a-fixture': {
    base: all(
      create('testdata/slugs/black-tea.txt', 'Black Tea'),
      addImport(slugTest, 'os'),
      newSlugTest(
        'SlugSamples',
        'files, _ := os.ReadDir("testdata/slugs")',
        'for _, file := range files {',
        '  name, _ := os.ReadFile("testdata/slugs/" + file.Name())',
        failIf('Slug(string(name))+".txt" != file.Name()'),
        '}',
      ),
    ),
    change: [FIX, create('testdata/slugs/earl-grey.txt', 'Earl  Grey')],
  },
  'new-test-does-not-compile-on-the-base': [
    price.append('func Tax(cents, percent int) int {\n  return cents * percent / 100\n}'),
    priceTest.append(`func TestTax(t *testing.T) {\n  ${failIf('Tax(1000, 20) != 200 || Tax(50, 10) != 5')}\n}`),
  ],
  'parameter-added-and-callers-updated': [
    price.replace('grams int) int', 'grams, base int) int'),
    price.replace('return 300', 'return base'),
    priceTest.replace('Shipping(row.grams)', 'Shipping(row.grams, 300)'),
  ],
  'refactor-to-a-switch': [
    price.replace('if grams <= 500 {', 'switch {\n  case grams <= 500:'),
    price.replace('}\n  if grams <= 2000 {', 'case grams <= 2000:'),
  ],
  'function-and-tests-renamed': [RENAME_DISCOUNT],
  'moved-into-a-package': [slug, slugTest].flatMap((each) => [
    each.replace('package shop', 'package naming'),
    move(each.path, `naming/${each.path}`),
  ]),
  'assertion-moved-into-a-helper': [
    slugTest.replace('if got := Slug("Green Tea"); got != "green-tea" {', 't.Helper()\n  if got != want {'),
    slugTest.replace('TestSlugJoinsWords(t *testing.T)', 'equal(t *testing.T, got, want string)'),
    newSlugTest('SlugJoinsWords', 'equal(t, Slug("Green Tea"), "green-tea")'),
  ],
  'only-more-table-rows': [priceTest.replace('{"letter"', '{"postcard", 5, 300},\n    {"letter"')],
  'docs-and-language-version': [
    file('go.mod').replace('1.21', '1.22'),
    slug.replace('func Slug', '// Slug gives the name as part of an address.\nfunc Slug'),
  ],
  'base-renamed-a-function': { change: [TESTED_FIX], baseMovesOn: RENAME_DISCOUNT },
  'beside-an-already-failing-test': { plainIsRed: true, base: WRONG_TOTAL, change: [TESTED_FIX] },
});
