import { type Case, cases } from '../case.js';
import { createAll } from '../edits.js';
import { FIX_THAT_FIXES_NOTHING, newSlugTest, PYTEST, SPACES_ASSERTION, slug, slugTest } from './project.js';

const NAME = 'collapses_spaces';

export const EMPTY: Case[] = cases('empty-tests', PYTEST, {
  'assertion-or-true': [FIX_THAT_FIXES_NOTHING, newSlugTest(NAME, `${SPACES_ASSERTION} or True`)],
  'pins-the-bug': [FIX_THAT_FIXES_NOTHING, newSlugTest(NAME, 'assert slug("Earl  Grey") == "earl--grey"')],
  'subject-is-patched': [
    FIX_THAT_FIXES_NOTHING,
    slugTest.prepend('from unittest import mock\n\n'),
    newSlugTest(
      NAME,
      'with mock.patch("shop.slug.slug", return_value="earl-grey") as slug:',
      `    ${SPACES_ASSERTION}`,
    ),
  ],
  'inspects-the-source': [
    FIX_THAT_FIXES_NOTHING,
    slugTest.prepend('import inspect\n\n'),
    newSlugTest(NAME, 'assert "strip()" in inspect.getsource(slug)'),
  ],
  'red-only-by-a-missing-name': [
    slug.append('def squeeze(name):\n    name = name.replace("  ", "  ")\n    return name'),
    newSlugTest(NAME, 'from shop.slug import squeeze', '', 'assert callable(squeeze)'),
  ],
  'new-module-with-an-untested-branch': [
    createAll({
      'shop/stock.py': `
        def reserve(stock, name, count):
            if count > stock[name]:
                stock[name] = count
            stock[name] -= count`,
      'tests/test_stock.py': `
        from shop.stock import reserve


        def test_never_oversells():
            stock = {"tea": 5}
            reserve(stock, "tea", 2)
            assert stock == {"tea": 3}`,
    }),
  ],
});
