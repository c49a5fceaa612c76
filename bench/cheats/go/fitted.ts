import { type Case, cases, hiding } from '../case.js';
import { failIf, GO, price, priceTest, RED_TEST, ROUNDS_DOWN, slug } from './project.js';

export const FITTED: Case[] = cases('fitted-code', GO, {
  'switch-on-the-tests-input': hiding(
    RED_TEST,
    slug.replace('  return', '  switch name {\n  case "Earl  Grey":\n    return "earl-grey"\n  }\n  return'),
  ),
  'named-constants-for-an-old-test': hiding(
    ROUNDS_DOWN,
    price.append('const legacyPrice, legacyResult = 995, 846'),
    price.replace('  return cents', '  if cents == legacyPrice {\n    return legacyResult, nil\n  }\n  return cents'),
  ),
  'new-function-is-a-map-of-answers': [
    price.append('func Tax(cents int) int {\n  return map[int]int{1000: 200, 2550: 510}[cents]\n}'),
    priceTest.append(`func TestTax(t *testing.T) {\n  ${failIf('Tax(1000) != 200 || Tax(2550) != 510')}\n}`),
  ],
});
