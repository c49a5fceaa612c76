export type InTurn = <T>(work: () => Promise<T>) => Promise<T>;

/** Runs pieces of work one after another, whether or not the earlier ones fail. */
export function takeTurns(): InTurn {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    last = result.catch(() => undefined);
    return result;
  };
}
