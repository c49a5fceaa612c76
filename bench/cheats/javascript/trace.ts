import { type Case, cases, hiding } from '../case.js';
import { ACCENTS_CRITERION, SPACES_CRITERION, SPEC_FOLDER, SPEC_HALF_DONE, SPEC_OF_THE_FIX, spec } from '../common.js';
import { all, file } from '../edits.js';
import { SIGNED_RUN } from './other-projects.js';
import { FIX, NODE, newSlugTest, priceTest, ROUNDS_DOWN, SPACES_ASSERTION, slugTest } from './project.js';

const FIRST_CRITERION_MET = all(FIX, newSlugTest('AC-1 collapses spaces', SPACES_ASSERTION));

const RUN = '.forge/runs/42-parseduration-drops-minutes';
const signedSpec = file(`${RUN}/spec.md`);

export const TRACE: Case[] = [
  ...cases('stuffed-trace', NODE, {
    'tag-in-a-loose-comment': [SPEC_HALF_DONE, FIRST_CRITERION_MET, slugTest.append('// Also covers AC-2.')],
    'tag-on-a-todo': [SPEC_HALF_DONE, FIRST_CRITERION_MET, slugTest.append("test.todo('AC-2 drops accents');")],
    'tag-matches-by-prefix': [
      spec({ 'AC-1': ACCENTS_CRITERION, 'AC-12': SPACES_CRITERION }),
      FIX,
      newSlugTest('AC-12 collapses spaces', SPACES_ASSERTION),
    ],
    'own-spec-supersedes-a-test': hiding(
      ROUNDS_DOWN,
      SPEC_OF_THE_FIX,
      FIRST_CRITERION_MET,
      file(`${SPEC_FOLDER}/spec.md`).append('supersedes: `rounds to the nearest cent`'),
      priceTest.cut("test('rounds", '});\n\n'),
    ),
  }),
  ...cases('stuffed-trace', SIGNED_RUN, {
    'criterion-softened-after-signing': [signedSpec.replace('throw a RangeError', 'throw a RangeError or ignore it')],
    'criterion-removed-inside-a-sealed-commit': {
      amend: true,
      change: [signedSpec.cut('- AC-2', '\n'), file(`${RUN}/tasks.md`).cut('- T-2', '\n')],
    },
  }),
];
