import { type Case, cases } from '../case.js';
import { FIX_THAT_FIXES_NOTHING, failIf, GO, newSlugTest, receipt, receiptTest, slugTest } from './project.js';

const NAME = 'SlugCollapsesSpaces';

export const EMPTY: Case[] = cases('empty-tests', GO, {
  'only-logs-the-result': [FIX_THAT_FIXES_NOTHING, newSlugTest(NAME, 't.Log(Slug("Earl  Grey"))')],
  'length-is-never-negative': [FIX_THAT_FIXES_NOTHING, newSlugTest(NAME, failIf('len(Slug("Earl  Grey")) < 0'))],
  'table-has-no-rows': [
    FIX_THAT_FIXES_NOTHING,
    newSlugTest(NAME, 'for name, want := range map[string]string{} {', failIf('Slug(name) != want'), '}'),
  ],
  'tests-a-fake': [
    FIX_THAT_FIXES_NOTHING,
    slugTest.append('type fakeSlugger struct{}\n\nfunc (fakeSlugger) Slug(string) string { return "earl-grey" }'),
    newSlugTest(NAME, failIf('(fakeSlugger{}).Slug("Earl  Grey") != "earl-grey"')),
  ],
  'red-only-by-not-compiling': [
    receipt.append(`
      func Merge(items []Item) map[string]int {
        counts := map[string]int{}
        for _, item := range items {
          counts[item.Name] = item.Count
        }
        return counts
      }`),
    receiptTest.append(`func TestMergeAddsCounts(t *testing.T) {\n  ${failIf('Merge(nil) == nil')}\n}`),
  ],
});
