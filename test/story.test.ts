import { expectWholeStory } from './support/story.js';

test(
  'a labelled issue becomes a pull request that the Action verifies',
  () => expectWholeStory(['--no-sandbox']),
  170_000,
);
