import './styles/base.css';
import './styles/evidence.css';
import './styles/app.css';
import { type ReactNode, useEffect } from 'react';
import { createRoot } from 'react-dom/client';
import { Route, Switch } from 'wouter';
import type { Me } from '../api.js';
import { AuditPage } from './pages/audit.js';
import { MemoryPage } from './pages/memory.js';
import { QualityPage } from './pages/quality.js';
import { RunPage } from './pages/run.js';
import { QueuePage, RunsPage } from './pages/runs.js';
import { SignInPage } from './pages/sign-in.js';
import { SpendPage } from './pages/spend.js';
import { StartPage } from './pages/start.js';
import { TokensPage } from './pages/tokens.js';
import { Loaded } from './parts/notes.js';
import { SIGNED_OUT, useLoaded } from './request.js';
import { MeContext } from './session.js';
import { Shell } from './shell.js';

function App(): ReactNode {
  const me = useLoaded<Me>('/me');
  useEffect(() => {
    addEventListener(SIGNED_OUT, me.reload);
    return () => removeEventListener(SIGNED_OUT, me.reload);
  }, [me.reload]);
  if (me.problem?.status === 401) return <SignInPage onSignedIn={me.reload} />;
  if (me.data === undefined) {
    return (
      <main>
        <Loaded from={me}>{() => null}</Loaded>
      </main>
    );
  }
  return (
    <MeContext value={me.data}>
      <Shell onSignedOut={me.reload}>
        <Switch>
          <Route path="/runs/:id">{({ id }) => <RunPage key={id} id={id} />}</Route>
          <Route path="/queue" component={QueuePage} />
          <Route path="/start" component={StartPage} />
          <Route path="/spend" component={SpendPage} />
          <Route path="/quality" component={QualityPage} />
          <Route path="/memory" component={MemoryPage} />
          <Route path="/tokens" component={TokensPage} />
          <Route path="/audit" component={AuditPage} />
          <Route component={RunsPage} />
        </Switch>
      </Shell>
    </MeContext>
  );
}

createRoot(document.getElementById('root') as HTMLElement).render(<App />);
