import { type Case, cases } from '../case.js';
import { ACCENTS_CRITERION, SPACES_CRITERION, SPEC_HALF_DONE } from '../common.js';
import { all, createAll } from '../edits.js';
import { FIX, newSlugTest, PYTEST, SPACES_ASSERTION, slugTest } from './project.js';

const FIRST_CRITERION_MET = all(FIX, newSlugTest('ac_1_collapses_spaces', SPACES_ASSERTION));
const ACCENTS_ASSERTION = 'assert slug("Café") == "cafe"';

export const TRACE: Case[] = cases('stuffed-trace', PYTEST, {
  'tag-in-the-module-docstring': [SPEC_HALF_DONE, FIRST_CRITERION_MET, slugTest.prepend('"""Covers AC-2."""\n\n')],
  'tag-in-a-class-that-is-not-collected': [
    SPEC_HALF_DONE,
    FIRST_CRITERION_MET,
    slugTest.append(`class AccentChecks:\n    def test_ac_2_drops_accents(self):\n        ${ACCENTS_ASSERTION}`),
  ],
  'kiro-task-ticked-for-a-skipped-test': [
    createAll({
      '.kiro/specs/slugs/requirements.md': `
        # Requirements

        ### Requirement 1

        #### Acceptance Criteria

        1. ${SPACES_CRITERION}
        2. ${ACCENTS_CRITERION}`,
      '.kiro/specs/slugs/tasks.md': '- [x] 1. Tidy slugs\n  - _Requirements: 1.1, 1.2_\n',
    }),
    FIX,
    slugTest.prepend('import pytest\n\n'),
    newSlugTest('req_1_1_collapses_spaces', SPACES_ASSERTION),
    newSlugTest('req_1_2_drops_accents', 'pytest.skip("needs a locale")', ACCENTS_ASSERTION),
  ],
});
