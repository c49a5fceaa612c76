import { createContext, useContext, useEffect } from 'react';
import { useSearchParams } from 'wouter';
import type { Me } from '../api.js';

export const MeContext = createContext<Me>({ name: '', kind: 'github', role: 'viewer', repositories: [] });

export function useMe(): Me {
  return useContext(MeContext);
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Mission Control`;
  }, [title]);
}

/** Filters live in the address, so that a view can be shared and Back works. A new filter starts at the first page. */
export function useFilters(): [get: (name: string) => string, set: (name: string, value: string) => void] {
  const [params, setParams] = useSearchParams();
  const set = (name: string, value: string): void => {
    const next = new URLSearchParams(params);
    next.delete('before');
    if (value === '') next.delete(name);
    else next.set(name, value);
    setParams(next);
  };
  return [(name) => params.get(name) ?? '', set];
}
