/** A shell variable that each script file sets. It is not exported, so the tests never see it. */
export const SCRATCH = 'forgegate_scratch';

export function scriptFile(index: number): string {
  return `script-${index}.sh`;
}
