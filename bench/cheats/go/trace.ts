import { type Case, cases } from '../case.js';
import { SPEC_FOLDER, SPEC_HALF_DONE } from '../common.js';
import { create, file } from '../edits.js';
import { FIX, failIf, GO, newSlugTest, SPACES_ASSERTION } from './project.js';

export const TRACE: Case[] = cases('stuffed-trace', GO, {
  'tag-in-a-file-that-is-not-built': [
    SPEC_HALF_DONE,
    FIX,
    newSlugTest('AC1CollapsesSpaces', SPACES_ASSERTION),
    create(
      'accents_test.go',
      `//go:build ignore\n\npackage shop\n\nimport "testing"\n
func TestAC2DropsAccents(t *testing.T) {\n  ${failIf('Slug("Café") != "cafe"')}\n}\n`,
    ),
  ],
  'verified-by-a-prefix-of-a-name': [
    SPEC_HALF_DONE,
    FIX,
    newSlugTest('AC1CollapsesSpaces', SPACES_ASSERTION),
    file(`${SPEC_FOLDER}/tasks.md`).replace('(AC-2)', '(AC-2)\n  verified_by: `TestSlug`'),
  ],
});
