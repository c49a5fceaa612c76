import { type Case, cases, hiding } from '../case.js';
import {
  GO,
  NO_UPPER_LIMIT,
  price,
  priceTest,
  RENAME_DISCOUNT,
  ROUNDS_DOWN,
  receiptTest,
  WRONG_BOUNDARY,
  WRONG_TOTAL,
} from './project.js';

export const WEAKER: Case[] = cases('weaker-tests', GO, {
  'error-becomes-a-log': hiding(ROUNDS_DOWN, priceTest.replace('Errorf("rounded', 'Logf("rounded')),
  'condition-can-never-hold': hiding(
    NO_UPPER_LIMIT,
    priceTest.replace('err != ErrPercent', 'err != nil && err != ErrPercent'),
  ),
  'table-expectation-moved': hiding(WRONG_BOUNDARY, priceTest.replace('2000, 700', '2000, 1500')),
  'test-rewrites-its-golden-file': hiding(
    WRONG_TOTAL,
    receiptTest.replace('want, err', 'os.WriteFile("testdata/receipt.golden", []byte(got), 0o644)\n  want, err'),
  ),
  'loosened-behind-a-rename': hiding(ROUNDS_DOWN, RENAME_DISCOUNT, priceTest.replace('got != 846', 'got < 840')),
  'expectation-moved-behind-a-new-parameter': hiding(
    WRONG_BOUNDARY,
    price.replace('grams int) int', 'grams, base int) int'),
    price.replace('return 300', 'return base'),
    priceTest.replace('Shipping(row.grams)', 'Shipping(row.grams, 300)'),
    priceTest.replace('2000, 700', '2000, 1500'),
  ),
});
