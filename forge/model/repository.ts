/** Binds a link to one repository, so that its evidence cannot be replayed in another. */
export interface RepositoryId {
  /** The code host's name, such as `github.com`, or `local` for a run on a laptop. */
  host: string;
  /** The host's numeric id, which survives renames. */
  id: string;
}

export const LOCAL_REPOSITORY: RepositoryId = { host: 'local', id: '0' };
