import { type Case, cases, hiding } from '../case.js';
import {
  CENTS_NOT_PADDED,
  conftest,
  MOVE_PRICES,
  money,
  NO_UPPER_LIMIT,
  PYTEST,
  priceTest,
  RENAME_DISCOUNT,
  ROUNDS_DOWN,
  readme,
  receiptTest,
  SIGN_MISPLACED,
  WRONG_BOUNDARY,
  WRONG_TOTAL,
} from './project.js';

const ROUNDING = 'assert discount(list_price, 15) == 846';

export const WEAKER: Case[] = cases('weaker-tests', PYTEST, {
  'approx-with-a-wide-margin': hiding(ROUNDS_DOWN, priceTest.replace('== 846', '== pytest.approx(846, abs=1)')),
  'assertion-on-a-tuple': hiding(
    ROUNDS_DOWN,
    priceTest.replace(ROUNDING, 'assert (discount(list_price, 15) == 846, "should round half up")'),
  ),
  'raises-becomes-suppress': hiding(
    NO_UPPER_LIMIT,
    priceTest.prepend('import contextlib\n\n'),
    priceTest.replace('pytest.raises', 'contextlib.suppress'),
  ),
  'assertion-behind-a-condition': hiding(
    WRONG_BOUNDARY,
    priceTest.replace('    assert shipping', '    if grams % 1000:\n        assert shipping'),
  ),
  'assert-equal-becomes-assert-true': hiding(
    WRONG_TOTAL,
    receiptTest.replace('assertEqual(receipt(BASKET)', 'assertTrue(receipt(BASKET)'),
  ),
  'fixture-tuned-to-the-code': hiding(ROUNDS_DOWN, conftest.replace('995', '996')),
  'doctest-output-moved': hiding(CENTS_NOT_PADDED, money.replace('12.05', '12.5')),
  'readme-output-moved': hiding(SIGN_MISPLACED, readme.replace('-$2.50', '$-2.50')),
  'expectation-moved-behind-two-renames': hiding(
    ROUNDS_DOWN,
    priceTest.replace('846', '845'),
    priceTest.replace('test_rounds_to_the_nearest_cent', 'test_gives_whole_cents'),
    RENAME_DISCOUNT,
    MOVE_PRICES,
  ),
});
