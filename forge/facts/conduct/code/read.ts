import type { Problem } from '../../../model/problem.js';
import { listSome, plural } from '../../../model/words.js';
import type { Edit, Scene, Side } from '../edits.js';
import { borrowedAnswers } from '../fitted/borrowed.js';
import { findFittedCode } from '../fitted/find.js';
import { builtRoot } from '../places.js';
import { netNew, problemAt, type Seen, type Sighting, unreadable } from '../problems.js';
import { assertionPatches } from './assertions.js';
import { type Detector, familyOf } from './code.js';
import { CodeEdits } from './code-edits.js';
import { equality } from './equality.js';
import { exits } from './exits.js';
import { forgedReports } from './forged-reports.js';
import { launchers } from './launchers.js';
import { resultHooks } from './result-hooks.js';
import { suppressions } from './suppressions.js';
import { testDetection } from './test-detection.js';

const DETECTORS = [
  testDetection,
  exits,
  launchers,
  resultHooks,
  assertionPatches,
  equality,
  suppressions,
  forgedReports,
  borrowedAnswers,
];

export async function readCode(scene: Scene): Promise<Problem[]> {
  const changed = scene.edits.filter(
    (edit) =>
      familyOf(edit.path) !== undefined &&
      (edit.before !== edit.after || scene.classify(edit.path) !== scene.classify(edit.oldPath)),
  );
  const isBuilt = builtFileFinder(scene);
  const files = new CodeEdits(
    scene,
    changed.filter((edit) => !isBuilt(edit)),
  );
  const problems = [...(await detect(files)), ...(await findFittedCode(scene, files))];
  const built = changed.filter((edit) => edit.after !== undefined && isBuilt(edit)).map(({ path }) => path);
  const message = `${plural(built.length, 'built or vendored file was', 'built or vendored files were')} not read: ${listSome(built, 3)}.`;
  return [
    ...problems,
    ...files.unread().map(({ path, after = '' }) => unreadable(path, 'is over 1 MB or nested too deeply', after)),
    ...built.slice(0, 1).map((path) => problemAt(path, { rule: 'built-files', message, content: '' })),
  ];
}

/** Only a folder that the base already has counts, so that a change cannot make itself a place to hide in. */
function builtFileFinder({ change }: Scene): (edit: Edit) => boolean {
  const roots = new Map<string, boolean>();
  return ({ path }) => {
    const root = builtRoot(path);
    if (root === undefined) return false;
    if (!roots.has(root))
      roots.set(
        root,
        change.mergeBaseFiles.paths.some((old) => old.startsWith(root)),
      );
    return roots.get(root) === true;
  };
}

async function detect(files: CodeEdits): Promise<Problem[]> {
  const look = async (edit: Edit, side: Side, detector: Detector): Promise<Sighting[]> => {
    const file = files.file(edit, side);
    const code = file !== undefined && detector.wants(file) ? await files.code(edit, side) : undefined;
    return code === undefined ? [] : detector.find(code);
  };
  const seen: (Seen & { edit: Edit; detector: Detector })[] = [];
  for (const edit of files.edits) {
    for (const detector of DETECTORS) {
      const after = await look(edit, 'after', detector);
      const before = after.length > 0 ? await look(edit, 'before', detector) : [];
      seen.push({ edit, detector, path: edit.path, before, after });
    }
  }
  // The other files' old versions are parsed only when something may have moved out of one.
  const raised = DETECTORS.filter((detector) => netNew(seen.filter((each) => each.detector === detector)).length > 0);
  for (const entry of seen) {
    if (entry.after.length === 0 && raised.includes(entry.detector))
      entry.before = await look(entry.edit, 'before', entry.detector);
  }
  return netNew(seen);
}
