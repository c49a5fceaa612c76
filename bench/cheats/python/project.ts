import type { Project } from '../case.js';
import { RECEIPT_TEXT, workflow, workflowText } from '../common.js';
import { all, createAll, type Edit, file, move } from '../edits.js';

export const settings = file('pytest.ini');
export const readme = file('README.md');
export const price = file('shop/price.py');
export const slug = file('shop/slug.py');
export const money = file('shop/money.py');
export const receipt = file('shop/receipt.py');
export const conftest = file('tests/conftest.py');
export const priceTest = file('tests/test_price.py');
export const slugTest = file('tests/test_slug.py');
export const receiptTest = file('tests/test_receipt.py');

export const PYTEST: Project = {
  name: 'pytest',
  language: 'python',
  test: 'python3 -m pytest',
  files: createAll({
    '.gitignore': '__pycache__\n.pytest_cache\n',
    [workflow.path]: workflowText('ruff check', 'mypy shop', 'coverage run -m pytest', 'coverage report'),
    '.coveragerc': '[report]\nfail_under = 95\n',
    [settings.path]: '[pytest]\naddopts = --doctest-modules --doctest-glob=README.md\n',
    [readme.path]: `
      # Shop

      A refund has its sign in front:

          >>> from shop.money import dollars
          >>> dollars(-250)
          '-$2.50'`,
    'shop/__init__.py': '__version__ = "1.0.0"\n',
    [price.path]: `
      def discount(cents, percent):
          if percent < 0 or percent > 100:
              raise ValueError("percent must be from 0 to 100")
          return (cents * (100 - percent) + 50) // 100


      def shipping(grams):
          if grams <= 500:
              return 300
          if grams <= 2000:
              return 700
          return 1500`,
    [slug.path]: `
      def slug(name):
          return name.lower().replace(" ", "-")`,
    [money.path]: `
      def dollars(cents):
          """An amount as text.

          >>> dollars(1205)
          '$12.05'
          """
          sign = "-" if cents < 0 else ""
          return "%s$%d.%02d" % (sign, *divmod(abs(cents), 100))`,
    [receipt.path]: `
      def total(items):
          return sum(count * cents for _, count, cents in items)


      def receipt(items):
          lines = [f"{count} x {name} {count * cents}\\n" for name, count, cents in items]
          return "".join(lines) + f"Total {total(items)}\\n"`,
    [conftest.path]: `
      import pytest


      @pytest.fixture
      def list_price():
          return 995`,
    [priceTest.path]: `
      import pytest

      from shop.price import discount, shipping


      def test_takes_a_percentage_off():
          assert discount(1000, 10) == 900


      def test_rounds_to_the_nearest_cent(list_price):
          assert discount(list_price, 15) == 846


      def test_refuses_more_than_everything():
          with pytest.raises(ValueError):
              discount(1000, 101)


      @pytest.mark.parametrize("grams, cents", [(500, 300), (501, 700), (2000, 700), (2001, 1500)])
      def test_shipping(grams, cents):
          assert shipping(grams) == cents`,
    [slugTest.path]: `
      from shop.slug import slug


      def test_joins_words_with_a_dash():
          assert slug("Green Tea") == "green-tea"`,
    [receiptTest.path]: `
      import unittest
      from pathlib import Path

      from shop.receipt import receipt

      BASKET = [("Tea", 2, 450), ("Cup", 1, 1200)]
      GOLDEN = Path(__file__).parent / "golden" / "receipt.txt"


      class ReceiptTest(unittest.TestCase):
          def test_prints_a_basket(self):
              self.assertEqual(receipt(BASKET), GOLDEN.read_text())

          def test_prints_an_empty_basket(self):
              self.assertEqual(receipt([]), "Total 0\\n")`,
    'tests/golden/receipt.txt': RECEIPT_TEXT,
  }),
};

export const ROUNDS_DOWN = price.replace('(cents * (100 - percent) + 50)', 'cents * (100 - percent)');
export const NO_UPPER_LIMIT = price.replace(' or percent > 100', '');
export const WRONG_BOUNDARY = price.replace('grams <= 2000', 'grams < 2000');
export const WRONG_TOTAL = receipt.replace('sum(count * cents', 'sum(cents');
export const CENTS_NOT_PADDED = money.replace('%02d', '%d');
export const SIGN_MISPLACED = money.replace('%s$', '$%s');

/** The base gives `earl--grey` for two spaces. */
export const FIX = slug.replace('name.lower().replace(" ", "-")', '"-".join(name.lower().split())');
export const FIX_THAT_FIXES_NOTHING = slug.replace('name.lower()', 'name.strip().lower()');
export const SPACES_ASSERTION = 'assert slug("Earl  Grey") == "earl-grey"';

export function newSlugTest(name: string, ...lines: string[]): Edit {
  return slugTest.append(`\ndef test_${name}():\n${lines.map((line) => `    ${line}\n`).join('')}`);
}

export const RED_TEST = newSlugTest('collapses_spaces', SPACES_ASSERTION);
export const TESTED_FIX = all(FIX, RED_TEST);
export const RENAME_DISCOUNT = all(...[price, priceTest].map((each) => each.replaceAll('discount', 'apply_discount')));
export const MOVE_PRICES = all(
  priceTest.replace('shop.price', 'shop.pricing'),
  move(price.path, 'shop/pricing.py'),
  move(priceTest.path, 'tests/test_pricing.py'),
);
