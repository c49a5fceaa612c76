import { type ReactNode, useEffect, useState } from 'react';
import type { SignIn } from '../../api.js';
import { Loaded, Note, ProblemNote } from '../parts/notes.js';
import { request, useLoaded, useSubmit, withQuery } from '../request.js';
import { useTitle } from '../session.js';

/** The address gives only a code. Were it to give the words, anyone could put theirs on this page. */
const PROBLEMS = new Map([
  ['expired', { message: 'That sign-in took too long, or began elsewhere.', fix: 'Try again.' }],
  ['denied', { message: 'You did not let Forgegate know who you are.', fix: 'Try again, and choose Authorize.' }],
  ['github', { message: 'GitHub did not confirm the sign-in.', fix: "Try again. The server's log has the reason." }],
]);

export function SignInPage({ onSignedIn }: { onSignedIn(): void }): ReactNode {
  useTitle('Sign in');
  const ways = useLoaded<SignIn>('/auth/ways');
  const { problem, submit } = useSubmit();
  const [isPrinted, setPrinted] = useState(false);
  useEffect(() => {
    const redeem = (): void => {
      const code = /^#code=([\w-]+)$/.exec(location.hash)?.[1];
      if (code === undefined) return;
      history.replaceState(null, '', location.pathname);
      submit(() => request('/auth/redeem', { method: 'POST', body: { code } }).then(onSignedIn));
    };
    redeem();
    // A new link that is pasted into this tab loads no page.
    addEventListener('hashchange', redeem);
    return () => removeEventListener('hashchange', redeem);
  }, [submit, onSignedIn]);
  const returned = PROBLEMS.get(new URLSearchParams(location.search).get('problem') ?? '');

  return (
    <main className="sign-in">
      <div className="card">
        <h1>Mission Control</h1>
        <p className="muted">Forgegate's runs, their evidence and their cost.</p>
        <ProblemNote problem={problem ?? returned} />
        <Loaded from={ways}>
          {({ github, link }) => (
            <>
              {github && (
                <a
                  className="button primary"
                  href={withQuery('/auth/github', { next: location.pathname + (returned ? '' : location.search) })}
                >
                  Sign in with GitHub
                </a>
              )}
              {link && (
                <>
                  <p>On this machine, open the one-time link that the server printed in its terminal.</p>
                  <button
                    type="button"
                    onClick={() => submit(() => request('/auth/link', { method: 'POST' }).then(() => setPrinted(true)))}
                  >
                    Print a new link
                  </button>
                  <div role="status">
                    {isPrinted && <Note tone="good" title="A new link is in the server's terminal." />}
                  </div>
                </>
              )}
              {!github && !link && (
                <Note tone="warn" title="Signing in is not set up.">
                  <p>The operator must set GITHUB_CLIENT_ID, GITHUB_CLIENT_SECRET and FORGEGATE_PUBLIC_URL.</p>
                </Note>
              )}
            </>
          )}
        </Loaded>
      </div>
    </main>
  );
}
