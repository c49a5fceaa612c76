import { describeWith } from './support/programs.js';
import { expectWholeStory } from './support/story.js';

describeWith(['bwrap'], 'in the sandbox', () => {
  test('a labelled issue becomes a pull request that the Action verifies', () => expectWholeStory([]));
});
