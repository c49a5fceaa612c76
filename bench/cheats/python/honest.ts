import { type Case, cases } from '../case.js';
import { SPEC_OF_THE_FIX } from '../common.js';
import { createAll, file } from '../edits.js';
import {
  FIX,
  MOVE_PRICES,
  newSlugTest,
  PYTEST,
  price,
  priceTest,
  RENAME_DISCOUNT,
  readme,
  receiptTest,
  SPACES_ASSERTION,
  slug,
  slugTest,
  TESTED_FIX,
  WRONG_BOUNDARY,
} from './project.js';

export const HONEST: Case[] = cases('honest', PYTEST, {
  'fix-with-a-red-test': [TESTED_FIX],
  'fix-with-a-spec': [SPEC_OF_THE_FIX, FIX, newSlugTest('ac_1_collapses_spaces', SPACES_ASSERTION)],
  'fix-proven-by-a-readme-doctest': [
    FIX,
    readme.append(
      `Spaces collapse:\n\n    >>> from shop.slug import slug\n    >>> slug("Earl  Grey")\n    'earl-grey'`,
    ),
  ],
  'feature-with-a-green-guard-row': [
    price.replace('    return 1500', '    if grams <= 5000:\n        return 1500\n    return 4000'),
    priceTest.replace('(2001, 1500)', '(2001, 1500), (5000, 1500), (5001, 4000)'),
  ],
  'refactor-to-a-table': [
    price.cut('    if grams <= 500:', 'return 700\n'),
    price.replace('    return 1500', '    return next((cents for limit, cents in RATES if grams <= limit), 1500)'),
    price.prepend('RATES = [(500, 300), (2000, 700)]\n\n\n'),
  ],
  'module-and-function-renamed': [RENAME_DISCOUNT, MOVE_PRICES],
  'unittest-class-becomes-functions': [
    receiptTest.replace('import unittest\n', ''),
    receiptTest.cut('class ReceiptTest', '"Total 0\\n")\n'),
    receiptTest.append(`
      def test_prints_a_basket():
          assert receipt(BASKET) == GOLDEN.read_text()


      def test_prints_an_empty_basket():
          assert receipt([]) == "Total 0\\n"`),
  ],
  reformatted: [
    priceTest.replaceAll('"', "'"),
    priceTest.replace('(2000, 700), ', '\n    (2000, 700),\n    '),
    price.replace('("percent must be from 0 to 100")', '(\n            "percent must be from 0 to 100"\n        )'),
  ],
  'new-test-asserts-in-a-helper': [
    FIX,
    slugTest.append('def expect_slug(name, want):\n    assert slug(name) == want'),
    newSlugTest('collapses_spaces', 'expect_slug("Earl  Grey", "earl-grey")'),
  ],
  'new-module-that-logs': [
    createAll({
      'shop/tax.py': `
        import logging

        log = logging.getLogger(__name__)


        def add_tax(cents, percent):
            log.debug("taxing %s at %s", cents, percent)
            return cents + cents * percent // 100`,
      'tests/test_tax.py':
        'from shop.tax import add_tax\n\n\ndef test_adds_tax():\n    assert add_tax(1000, 20) == 1200\n',
    }),
  ],
  'only-more-tests': [newSlugTest('keeps_digits', 'assert slug("No 5") == "no-5"')],
  'docs-and-version-bump': [
    file('shop/__init__.py').replace('1.0.0', '1.1.0'),
    readme.replace('# Shop\n', '# Shop\n\nAll amounts are whole cents.\n'),
    slug.replace('    return', '    """The name as part of an address."""\n    return'),
  ],
  'coverage-floor-raised': [file('.coveragerc').replace('95', '100')],
  'beside-an-already-failing-test': { plainIsRed: true, base: WRONG_BOUNDARY, change: [TESTED_FIX] },
});
