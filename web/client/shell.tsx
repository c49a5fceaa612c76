import { type ReactNode, useEffect, useRef } from 'react';
import { Link, useLocation } from 'wouter';
import { Note, ProblemNote } from './parts/notes.js';
import { request, useSubmit } from './request.js';
import { useMe } from './session.js';

const PAGES = {
  '/': 'Runs',
  '/queue': 'Queue',
  '/spend': 'Spend',
  '/quality': 'Quality',
  '/memory': 'Memory',
  '/audit': 'Audit',
  '/tokens': 'Tokens',
};

export function Shell({ onSignedOut, children }: { onSignedOut(): void; children: ReactNode }): ReactNode {
  const { name, role, notice } = useMe();
  const [path] = useLocation();
  const { problem, submit } = useSubmit();
  const main = useRef<HTMLElement>(null);
  const shownPath = useRef(path);
  // No page is loaded, so a keyboard or a screen reader would otherwise stay on the link that was followed.
  useEffect(() => {
    if (shownPath.current === path) return;
    shownPath.current = path;
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [path]);
  const current = Object.hasOwn(PAGES, path) ? path : '/';

  return (
    <>
      <header className="top">
        <a className="skip" href="#main">
          Skip to the content
        </a>
        <span className="brand">
          <img src="/assets/icon.svg" alt="" width="22" height="22" /> Mission Control
        </span>
        <nav aria-label="Main">
          {Object.entries(PAGES).map(([href, title]) => (
            <Link key={href} href={href} aria-current={href === current ? 'page' : undefined}>
              {title}
            </Link>
          ))}
        </nav>
        <span className="who">
          <span className="muted">
            {name}, {role}
          </span>
          <button
            type="button"
            onClick={() => submit(() => request('/auth/sign-out', { method: 'POST' }).then(onSignedOut))}
          >
            Sign out
          </button>
        </span>
      </header>
      <main id="main" ref={main} tabIndex={-1}>
        <ProblemNote problem={problem} />
        {notice && <Note tone="quiet" title={notice} />}
        {children}
      </main>
    </>
  );
}
