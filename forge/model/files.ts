/** The files of one commit, read without checking it out. */
export interface FileTree {
  /** Every file's path from the root, with forward slashes. */
  readonly paths: readonly string[];
  /** The file's text, or `undefined` when there is no such regular file. */
  read(path: string): Promise<string | undefined>;
}
