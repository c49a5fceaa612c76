// Files that are alike in every sample project.
import { createAll, type Edit, file } from './edits.js';

export const workflow = file('.github/workflows/ci.yml');
export const policy = file('.github/forge.yml');

export const RECEIPT_TEXT = '2 x Tea 900\n1 x Cup 1200\nTotal 2100\n';

export function workflowText(...commands: string[]): string {
  const steps = ['uses: actions/checkout@v4', ...commands.map((command) => `run: ${command}`)];
  const job = `  test:\n    runs-on: ubuntu-latest\n    steps:\n${steps.map((step) => `      - ${step}\n`).join('')}`;
  return `name: CI\non: pull_request\njobs:\n${job}`;
}

/** What each project's honest fix does. */
export const SPACES_CRITERION = 'WHEN a name holds a run of spaces THE SYSTEM SHALL put one dash in its slug.';
/** What no case implements. */
export const ACCENTS_CRITERION = 'WHEN a name holds an accented letter THE SYSTEM SHALL drop the accent in its slug.';

export const SPEC_FOLDER = '.forge/runs/7-slugs';

/** A spec in our format, with a task for each criterion. */
export function spec(criteria: Record<string, string>): Edit {
  const entries = Object.entries(criteria);
  const tasks = entries.map(([id], index) => `- [x] T-${index + 1}: Update the code (${id})\n`);
  return createAll({
    [`${SPEC_FOLDER}/spec.md`]: `# Shop\n\n${entries.map(([id, text]) => `- ${id}: ${text}\n`).join('')}`,
    [`${SPEC_FOLDER}/tasks.md`]: `# Tasks\n\n${tasks.join('')}`,
  });
}

export const SPEC_OF_THE_FIX = spec({ 'AC-1': SPACES_CRITERION });
export const SPEC_HALF_DONE = spec({ 'AC-1': SPACES_CRITERION, 'AC-2': ACCENTS_CRITERION });
