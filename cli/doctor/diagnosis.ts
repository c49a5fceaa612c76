export type CheckName = 'git' | 'repository' | 'identity' | 'policy' | 'sandbox' | 'keys' | 'model' | 'tests';

/** `fail`: a run would not work. `warn`: it would, with a drawback. `skip`: not checked, for the reason given. */
export type Diagnosis = { summary: string; detail?: string } & (
  | { status: 'pass' | 'skip' }
  | { status: 'warn' | 'fail'; fix: string }
);

/** What a check says, and what it found for the later ones. A check fails by throwing. */
export interface Examined<T = never> {
  says: Diagnosis[];
  found?: T;
}

export const pass = (summary: string): Diagnosis => ({ status: 'pass', summary });
export const skip = (summary: string): Diagnosis => ({ status: 'skip', summary });
export const warn = (summary: string, fix: string): Diagnosis => ({ status: 'warn', summary, fix });
export const fail = (summary: string, fix: string): Diagnosis => ({ status: 'fail', summary, fix });
