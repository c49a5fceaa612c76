import { useCallback, useEffect, useState } from 'react';
import { API } from '../vocabulary.js';
import { readJson } from './read-json.js';

export const SIGNED_OUT = 'forgegate:signed-out';

export class Problem extends Error {
  readonly status: number;
  readonly fix: string;

  constructor(status: number, message: string, fix: string) {
    super(message);
    this.status = status;
    this.fix = fix;
  }
}

interface Sending {
  method: 'POST' | 'DELETE';
  csrf?: string;
  body?: object;
}

/** `path` is within the API, unless it begins with /auth. */
export async function request<T>(path: string, sending?: Sending): Promise<T> {
  const isApi = !path.startsWith('/auth/');
  const init = sending && {
    method: sending.method,
    headers: { 'content-type': 'application/json', 'x-csrf-token': sending.csrf ?? '' },
    body: JSON.stringify(sending.body ?? {}),
  };
  let answer: T & { error?: { message: string; fix: string } };
  let status = 0;
  try {
    const response = await fetch(isApi ? API + path : path, init);
    status = response.status;
    answer = readJson(await response.text());
  } catch {
    throw new Problem(status, 'The server did not answer.', 'Check that it is running, and try again.');
  }
  if (answer.error === undefined) return answer;
  if (status === 401 && isApi && path !== '/me') dispatchEvent(new Event(SIGNED_OUT));
  throw new Problem(status, answer.error.message, answer.error.fix);
}

export function withQuery(path: string, values: Record<string, string | number | null | undefined>): string {
  const query = new URLSearchParams(
    Object.entries(values).flatMap(([name, value]) => (value ? [[name, String(value)]] : [])),
  );
  return query.size > 0 ? `${path}?${query}` : path;
}

export interface Loading<T> {
  data?: T;
  problem?: Problem;
  reload(): void;
}

/** Loads again whenever `stamp` changes, and every `everyMs` while the page is in sight. What was loaded stays meanwhile. */
export function useLoaded<T>(
  path: string | undefined,
  { everyMs, stamp }: { everyMs?: number; stamp?: unknown } = {},
): Loading<T> {
  const [loaded, setLoaded] = useState<{ path: string; data?: T; problem?: Problem }>();
  const [turn, setTurn] = useState(0);
  const reload = useCallback(() => setTurn((last) => last + 1), []);
  // biome-ignore lint/correctness/useExhaustiveDependencies: `turn` and `stamp` are there to make it load again.
  useEffect(() => {
    if (path === undefined) return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let isCurrent = true;
    const load = async (): Promise<void> => {
      const result = await request<T>(path).then(
        (data) => ({ data, problem: undefined }),
        (problem: Problem) => ({ data: undefined, problem }),
      );
      if (!isCurrent) return;
      setLoaded({ path, ...result });
      const wait = result.problem?.status === 503 ? 3000 : everyMs;
      const later = (): void => {
        timer = setTimeout(() => (document.hidden ? later() : load()), wait);
      };
      if (wait !== undefined) later();
    };
    void load();
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [path, everyMs, turn, stamp]);
  return { ...(loaded?.path === path && loaded), reload };
}

/** One request at a time for a form, with what went wrong in the last. */
export function useSubmit(): { isBusy: boolean; problem?: Problem; submit(work: () => Promise<unknown>): void } {
  const [state, setState] = useState<{ isBusy: boolean; problem?: Problem }>({ isBusy: false });
  return {
    ...state,
    submit(work) {
      if (state.isBusy) return;
      setState({ isBusy: true });
      work().then(
        () => setState({ isBusy: false }),
        (problem: Problem) => setState({ isBusy: false, problem }),
      );
    },
  };
}
