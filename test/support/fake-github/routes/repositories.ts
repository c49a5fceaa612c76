import { repositoryFor } from '../auth.js';
import { git, gitBytes } from '../git.js';
import { type Call, found, HttpError, type Reply, type Routes } from '../http.js';
import { repositoryJson, userJson } from '../payloads.js';
import type { RoleName } from '../state.js';

const LEGACY_PERMISSIONS: Record<RoleName, string> = {
  admin: 'admin',
  maintain: 'write',
  write: 'write',
  triage: 'read',
  read: 'read',
};

function collaboratorPermission(call: Call): Reply {
  const repository = repositoryFor(call, 'metadata', 'read');
  const user = call.world.users.get(call.params.username ?? '');
  if (user === undefined) throw new HttpError(404, `${call.params.username} is not a user`);
  const role = repository.roles.get(user.login) ?? (repository.private ? undefined : 'read');
  const permission = role === undefined ? 'none' : LEGACY_PERMISSIONS[role];
  return { status: 200, body: { permission, role_name: role ?? '', user: userJson(call.world, user) } };
}

async function contents(call: Call): Promise<Reply> {
  const { gitDir, defaultBranch } = repositoryFor(call, 'contents', 'read');
  const { path } = call.params;
  const object = `${call.url.searchParams.get('ref') ?? defaultBranch}:${path}`;
  const described = await gitBytes(gitDir, ['cat-file', '--batch-check'], { stdin: Buffer.from(`${object}\n`) });
  const [, sha = '', type] = found(/^(\w+) (blob|tree) /.exec(described.toString()) ?? undefined);
  if (type === 'tree') {
    const names = (await git(gitDir, 'ls-tree', '--name-only', sha)).split('\n');
    return { status: 200, body: names.map((name) => ({ name, path: `${path}/${name}` })) };
  }
  const bytes = await gitBytes(gitDir, ['cat-file', 'blob', sha]);
  const content = bytes.toString('base64').replace(/.{1,60}/g, '$&\n');
  return { status: 200, body: { type: 'file', path, sha, size: bytes.length, encoding: 'base64', content } };
}

export const repositoryRoutes: Routes = {
  'GET /api/v3/repos/:owner/:repo': (call) => ({
    status: 200,
    body: repositoryJson(call.world, repositoryFor(call, 'metadata', 'read')),
  }),
  'GET /api/v3/repos/:owner/:repo/collaborators/:username/permission': collaboratorPermission,
  'GET /api/v3/repos/:owner/:repo/contents/*path': contents,
};
