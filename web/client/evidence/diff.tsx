import { type ReactNode, useMemo, useSyncExternalStore } from 'react';
import { Decoration, Diff, type FileData, Hunk, parseDiff } from 'react-diff-view';
import type { DossierCommit } from '../../../forge/dossier/schema.js';
import { listSome } from '../../../forge/model/words.js';
import { Fold } from '../parts/fold.js';
import { tokensOf } from './highlight.js';

const WIDE = matchMedia('(min-width: 52rem)');
const MOST_OPEN_LINES = 400;

function onWidthChange(notify: () => void): () => void {
  WIDE.addEventListener('change', notify);
  return () => WIDE.removeEventListener('change', notify);
}

function pathOf({ type, oldPath, newPath }: FileData): string {
  return type === 'delete' ? oldPath : newPath;
}

interface Props {
  commit: DossierCommit;
  /** For a column of half the page. */
  isNarrow?: boolean;
  shows?(path: string): boolean;
}

export function CommitDiff({ commit: { diff, omitted }, isNarrow = false, shows = () => true }: Props): ReactNode {
  const isSplit = useSyncExternalStore(onWidthChange, () => WIDE.matches) && !isNarrow;
  const files = useMemo(
    () => (diff === '' ? [] : parseDiff(diff, isSplit ? { nearbySequences: 'zip' } : {})),
    [diff, isSplit],
  );
  const shown = files.filter((file) => shows(pathOf(file)));
  return (
    <>
      {shown.map((file) => (
        <FileFold key={pathOf(file)} file={file} isSplit={isSplit} />
      ))}
      {omitted.length > 0 && <p className="muted">Too large to show: {listSome(omitted, 20)}.</p>}
      {shown.length + omitted.length === 0 && <p className="muted">It is a merge, or changes only the run's ledger.</p>}
    </>
  );
}

function FileFold({ file, isSplit }: { file: FileData; isSplit: boolean }): ReactNode {
  const changes = file.hunks.flatMap((hunk) => hunk.changes);
  const count = (wanted: string): number => changes.filter(({ type }) => type === wanted).length;
  const summary = (
    <>
      <code>{file.type === 'rename' ? `${file.oldPath} → ${file.newPath}` : pathOf(file)}</code>{' '}
      <span className="muted">
        {file.type === 'add' ? 'new, ' : file.type === 'delete' ? 'deleted, ' : ''}+{count('insert')} −{count('delete')}
      </span>
    </>
  );
  return (
    <Fold className="file" summary={summary} isOpen={changes.length <= MOST_OPEN_LINES}>
      {changes.length === 0 ? (
        <p className="muted">No line of text changed. It may be binary, or have a new mode.</p>
      ) : (
        <FileDiff file={file} isSplit={isSplit} />
      )}
    </Fold>
  );
}

function FileDiff({ file, isSplit }: { file: FileData; isSplit: boolean }): ReactNode {
  const tokens = useMemo(() => tokensOf(pathOf(file), file.hunks), [file]);
  return (
    <Diff viewType={isSplit ? 'split' : 'unified'} diffType={file.type} hunks={file.hunks} tokens={tokens}>
      {(hunks) =>
        hunks.flatMap((hunk, index) => [
          ...(index > 0 ? [<Decoration key={`gap ${hunk.content}`}>⋯</Decoration>] : []),
          <Hunk key={hunk.content} hunk={hunk} />,
        ])
      }
    </Diff>
  );
}
