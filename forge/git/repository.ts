import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ForgeError } from '../model/errors.js';
import { makeScratchFolder, removeAbandonedFolders, removeScratchFolder } from '../model/scratch.js';
import { type GitOptions, type GitResult, git, gitComplaint, NO_USER_CONFIG, tryGit } from './exec.js';
import { ObjectReader } from './objects.js';

type Extra = Partial<GitOptions>;

/**
 * Outranks every .gitattributes, which could otherwise hide a file from a diff, or make git fail on it. Line endings
 * are left to them, so that tests see the files that any other checkout has.
 */
const OWN_ATTRIBUTES = '* !diff !merge !filter !ident !working-tree-encoding\n';

/**
 * A repository to read, with a private bare repository beside it. Every object that we make goes to the private
 * one, so a user's repository is left exactly as it was.
 */
export class Repository {
  /** The user's working tree, when there is one. */
  readonly workTree: string | undefined;
  readonly gitDir: string;
  /** Lists the commits at which the history is cut. It exists only in a shallow clone. */
  readonly shallowFile: string;
  /** A temporary folder that is removed on `close`. */
  readonly scratch: string;
  /** The hash that names its objects: `sha1` or `sha256`. */
  readonly objectFormat: string;
  readonly objects: ObjectReader;
  readonly #options: GitOptions;

  private constructor(objectFormat: string, user?: { workTree: string; gitDir: string; shallowFile: string }) {
    this.scratch = makeScratchFolder();
    this.objectFormat = objectFormat;
    this.workTree = user?.workTree;
    this.gitDir = user?.gitDir ?? this.privateDir;
    this.shallowFile = user?.shallowFile ?? join(this.privateDir, 'shallow');
    this.#options = user
      ? { cwd: user.workTree, env: { GIT_DIR: user.gitDir, GIT_OBJECT_DIRECTORY: join(this.privateDir, 'objects') } }
      : this.privately();
    this.objects = new ObjectReader(this.#options);
  }

  /** The repository that holds the folder `cwd`. */
  static async open(cwd: string): Promise<Repository> {
    const query = ['--show-toplevel', '--absolute-git-dir', '--show-object-format', '--path-format=absolute'];
    const found = await tryGit(['rev-parse', ...query, '--git-path', 'objects', '--git-path', 'shallow'], { cwd });
    if (found.exitCode !== 0) {
      if (!/not a git repository|must be run in a work tree/.test(found.stderr)) {
        throw new ForgeError(
          `git cannot open ${cwd}: ${gitComplaint(found)}`,
          'Mend what git reports, then try again.',
        );
      }
      throw new ForgeError(`${cwd} is not inside a git repository.`, "Run this from your project's checkout.");
    }
    const [workTree = '', gitDir = '', format = '', objects = '', shallowFile = ''] = found.stdout
      .toString()
      .split('\n');
    const repository = new Repository(format, { workTree, gitDir, shallowFile });
    await repository.#initPrivate();
    await writeFile(join(repository.privateDir, 'objects', 'info', 'alternates'), `${objects}\n`);
    return repository;
  }

  /** An empty repository of our own, which no hook, filter or setting of anyone's reaches. */
  static async create(): Promise<Repository> {
    await removeAbandonedFolders();
    const repository = new Repository('sha1');
    await repository.#initPrivate();
    return repository;
  }

  get privateDir(): string {
    return join(this.scratch, 'git');
  }

  /** Options that run git in the private repository: it sees every object, and no attribute or configuration. */
  privately(): GitOptions {
    // XDG_CONFIG_HOME is where git finds a user's global attributes and ignore rules.
    return { cwd: this.scratch, env: { ...NO_USER_CONFIG, XDG_CONFIG_HOME: this.scratch, GIT_DIR: this.privateDir } };
  }

  git(args: readonly string[], extra: Extra = {}): Promise<string> {
    return git(args, this.#with(extra));
  }

  tryGit(args: readonly string[], extra: Extra = {}): Promise<GitResult> {
    return tryGit(args, this.#with(extra));
  }

  async close(): Promise<void> {
    this.objects.close();
    await removeScratchFolder(this.scratch);
  }

  #with(extra: Extra): GitOptions {
    return { ...this.#options, ...extra, env: { ...this.#options.env, ...extra.env } };
  }

  async #initPrivate(): Promise<void> {
    await git(['init', '--quiet', '--bare', '--template=', `--object-format=${this.objectFormat}`], this.privately());
    await mkdir(join(this.privateDir, 'objects', 'info'), { recursive: true });
    await mkdir(join(this.privateDir, 'info'), { recursive: true });
    await writeFile(join(this.privateDir, 'info', 'attributes'), OWN_ATTRIBUTES);
  }
}
