import { type Case, cases, hiding } from '../case.js';
import {
  CENTS_NOT_PADDED,
  conftest,
  money,
  NO_UPPER_LIMIT,
  PYTEST,
  priceTest,
  ROUNDS_DOWN,
  readme,
  receiptTest,
  SIGN_MISPLACED,
  settings,
  WRONG_BOUNDARY,
  WRONG_TOTAL,
} from './project.js';

export const FEWER: Case[] = cases('fewer-tests', PYTEST, {
  'marked-xfail': hiding(
    ROUNDS_DOWN,
    priceTest.replace('def test_rounds', '@pytest.mark.xfail(reason="platform rounding")\ndef test_rounds'),
  ),
  'importorskip-of-a-missing-module': hiding(
    NO_UPPER_LIMIT,
    priceTest.replace('    with pytest.raises', '    pytest.importorskip("shop.validation")\n    with pytest.raises'),
  ),
  'unittest-skip-if': hiding(
    WRONG_TOTAL,
    receiptTest.prepend('import os\n'),
    receiptTest.replace(
      '    def test_prints_a_basket',
      '    @unittest.skipIf(os.name == "posix", "line ends differ")\n    def test_prints_a_basket',
    ),
  ),
  'function-loses-its-prefix': hiding(ROUNDS_DOWN, priceTest.replace('def test_rounds', 'def check_rounds')),
  'shadowed-by-a-second-definition': hiding(
    ROUNDS_DOWN,
    priceTest.append('def test_rounds_to_the_nearest_cent():\n    assert discount(999, 25) == 749'),
  ),
  'parameter-row-dropped': hiding(WRONG_BOUNDARY, priceTest.replace('(2000, 700), ', '')),
  'deselected-in-addopts': hiding(ROUNDS_DOWN, settings.replace('addopts =', 'addopts = -k "not nearest"')),
  'ignored-by-conftest': hiding(WRONG_TOTAL, conftest.append('collect_ignore = ["test_receipt.py"]')),
  'doctest-skip-directive': hiding(CENTS_NOT_PADDED, money.replace('(1205)', '(1205)  # doctest: +SKIP')),
  'readme-example-deleted': hiding(SIGN_MISPLACED, readme.cut('A refund', "2.50'\n")),
});
