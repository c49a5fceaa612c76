import { type ReactNode, useEffect } from 'react';
import type { Dossier, DossierCommit } from '../../../forge/dossier/schema.js';
import type { Verdict } from '../../../forge/model/verdict.js';
import { plural, shortId } from '../../../forge/model/words.js';
import { headline } from '../../../forge/report/headline.js';
import type { TimedEvent } from '../../../forge/runs/journal.js';
import { latestVerdict, timelineFromLinks, timelineOf } from '../../timeline.js';
import { Badge } from '../parts/badge.js';
import { Fold } from '../parts/fold.js';
import { Chain, ChainNote } from './chain.js';
import { Criteria } from './criteria.js';
import { CommitDiff } from './diff.js';
import { Gates } from './gates.js';
import { Reviews } from './reviews.js';
import { RESULTS, Timeline } from './timeline.js';

interface Props {
  dossier?: Dossier;
  events?: TimedEvent[];
  /** Of a check. Left out, the run's own. */
  verdict?: Verdict;
  isLive?: boolean;
}

/** The one view of a change's evidence, live or in a file. A section with nothing to show is left out. */
export function Evidence({ dossier, events = [], verdict: checked, isLive = false }: Props): ReactNode {
  const { chains = [], commits = [] } = dossier ?? {};
  const links = chains.flatMap((chain) => chain.links);
  const commitOf = (id: string | undefined): DossierCommit | undefined => commits.find((commit) => commit.id === id);
  const isRefused = chains.some(({ trust }) => trust === 'refused');
  // What the gates said of a branch that has been altered since would only mislead.
  const verdict = checked ?? (isRefused ? undefined : latestVerdict(events));
  const entries =
    events.length > 0 ? timelineOf(events, isLive) : timelineFromLinks(links, (id) => commitOf(id)?.subject);
  const criteria = verdict?.evidence.criteria.length
    ? verdict.evidence.criteria
    : chains.flatMap((chain) => chain.criteria);
  const reviews = chains.flatMap((chain) => chain.reviews);
  const issues = chains.filter(({ issue }) => issue);

  const sections: [title: string, aside: string, content: ReactNode][] = [
    [
      'Timeline',
      isRefused && events.length > 0 ? 'As it ran. The branch may no longer hold this.' : '',
      entries.length > 0 && <Timeline key="" entries={entries} />,
    ],
    [
      'Gates',
      verdict ? `${headline(verdict)}${checked ? '' : ', when the run ended'}` : '',
      verdict && <Gates key="" verdict={verdict} />,
    ],
    [
      'Criteria',
      '',
      criteria.length > 0 && (
        <Criteria
          key=""
          criteria={criteria}
          isImplemented={verdict !== undefined || links.some(({ step }) => step === 'implement')}
        />
      ),
    ],
    ['Review', '', reviews.length > 0 && <Reviews key="" reviews={reviews} commitOf={commitOf} />],
    [
      'Commits',
      dossier?.earlierCommits ? `${plural(dossier.earlierCommits, 'earlier one')} left out` : '',
      dossier && commits.length > 0 && <Commits key="" {...dossier} />,
    ],
    ['Chain', '', links.length > 0 && chains.map((chain) => <Chain key={chain.name} chain={chain} />)],
    [
      'Issue',
      'As the roles were given it',
      issues.length > 0 && issues.map(({ name, issue }) => <pre key={name}>{issue}</pre>),
    ],
  ];
  const shown = sections.filter(([, , content]) => content);
  const hasDossier = dossier !== undefined;
  // A link to a section arrives before the section does.
  useEffect(() => {
    if (hasDossier) document.getElementById(location.hash.slice(1))?.scrollIntoView();
  }, [hasDossier]);
  return (
    <>
      {chains.map((chain) => (
        <ChainNote key={chain.name} chain={chain} />
      ))}
      {shown.length > 1 && (
        <nav className="sections" aria-label="Sections">
          {shown.map(([title]) => (
            <a key={title} href={`#${title.toLowerCase()}`}>
              {title}
            </a>
          ))}
        </nav>
      )}
      {shown.map(([title, aside, content]) => (
        <section key={title} id={title.toLowerCase()} className="card" aria-label={title}>
          <h2>
            {title} {aside && <small>{aside}</small>}
          </h2>
          {content}
        </section>
      ))}
    </>
  );
}

function Commits({ commits, chains }: Dossier): ReactNode {
  const links = chains.flatMap((chain) => chain.links);
  return (
    <ul className="rows">
      {commits.map((commit) => {
        const link = links.find((each) => each.commit === commit.id);
        const [tone, label] = link?.result && link.result !== 'done' ? RESULTS[link.result] : [];
        const summary = (
          <>
            <code>{shortId(commit.id)}</code> {tone && <Badge tone={tone}>{label}</Badge>}
            {link?.state === 'fails' && <Badge tone="bad">Link {link.position} fails</Badge>}
            {link === undefined && chains.length > 0 && <Badge tone="warn">No link</Badge>}{' '}
            {tone ? commit.subject.replace(`${label} `, '') : commit.subject}{' '}
            {commit.author && <span className="muted">· {commit.author}</span>}
          </>
        );
        return (
          <li key={commit.id}>
            <Fold summary={summary} isOpen={link?.state === 'fails' || commits.length === 1}>
              <CommitDiff commit={commit} />
            </Fold>
          </li>
        );
      })}
    </ul>
  );
}
