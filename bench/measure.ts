import { spawnSync } from 'node:child_process';

export interface Job {
  args: string[];
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /** Throws unless the job did the work that is being timed. */
  verify?(result: { status: number | null; stdout: string }): void;
}

export interface Figure {
  ms: number;
  megabytes: number;
}

const REPORT_MEMORY = "data:text/javascript,process.on('exit',()=>console.error('\\n'+process.resourceUsage().maxRSS))";

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] as number;
}

/** Medians of Node processes that take turns, so that a busy moment of the machine falls on all of them alike. */
export function measure(jobs: readonly Job[], rounds: number): Figure[] {
  const samples = Array.from({ length: rounds }, () =>
    jobs.map(({ args, cwd, env, verify }) => {
      const start = performance.now();
      const result = spawnSync(process.execPath, ['--import', REPORT_MEMORY, ...args], {
        cwd,
        env: { PATH: process.env.PATH, ...env },
        encoding: 'utf8',
        maxBuffer: 2 ** 28,
      });
      const ms = performance.now() - start;
      verify?.(result);
      return { ms, megabytes: Number(result.stderr.trim().split('\n').at(-1)) / 1024 };
    }),
  );
  return jobs.map((_, index) => ({
    ms: Math.round(median(samples.map((round) => round[index]?.ms ?? 0))),
    megabytes: Math.round(median(samples.map((round) => round[index]?.megabytes ?? 0))),
  }));
}
