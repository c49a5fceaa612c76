import { authorize, grants, liveToken } from '../auth.js';
import { gitBytes, refreshPulls } from '../git.js';
import { type Call, found, HttpError, type Reply, type Routes } from '../http.js';
import type { Token } from '../state.js';

/** Git takes Basic credentials only, and an installation token only under the name `x-access-token`. */
function gitToken({ world, headers }: Call): Token | undefined {
  if (headers.authorization === undefined) return undefined;
  const encoded = /^basic (.+)$/i.exec(headers.authorization)?.[1] ?? '';
  const [user, password = ''] = Buffer.from(encoded, 'base64').toString().split(':');
  const token = liveToken(world, password);
  if (token?.user.type === 'Bot' && user !== 'x-access-token') throw new HttpError(401, 'Bad credentials');
  return token;
}

async function serveGit(call: Call, method: string, path: string, service: string | null): Promise<Reply> {
  const repository = found(call.world.findRepository(call.params.owner, call.params.repo?.replace(/\.git$/, '')));
  const token = gitToken(call);
  const pushing = service === 'git-receive-pack';
  if (token === undefined && (pushing || repository.private)) throw new HttpError(401, 'Requires authentication');
  authorize(token, repository, 'contents', pushing ? 'write' : 'read');

  const output = await gitBytes(repository.gitDir, ['http-backend'], {
    stdin: call.body,
    env: {
      GIT_PROJECT_ROOT: repository.gitDir,
      GIT_HTTP_EXPORT_ALL: '1',
      GIT_PROTOCOL: String(call.headers['git-protocol'] ?? ''),
      PATH_INFO: path,
      REQUEST_METHOD: method,
      QUERY_STRING: call.url.search.slice(1),
      CONTENT_TYPE: call.headers['content-type'],
      CONTENT_LENGTH: String(call.body.length),
      HTTP_CONTENT_ENCODING: call.headers['content-encoding'],
      REMOTE_USER: token?.user.login,
      MAY_WRITE_WORKFLOWS: grants(token?.permissions ?? {}, 'workflows', 'write') ? '1' : '',
    },
  });
  // Before the answer, so that a test which has pushed can rely on refs/pull.
  if (pushing && method === 'POST') await refreshPulls(repository);
  return cgiReply(output);
}

function cgiReply(output: Buffer): Reply {
  const end = output.indexOf('\r\n\r\n');
  const lines = output.subarray(0, end).toString().split('\r\n');
  const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')));
  return { status: Number.parseInt(Status, 10), headers, body: output.subarray(end + 4) };
}

export const gitRoutes: Routes = {
  'GET /:owner/:repo/info/refs': (call) => serveGit(call, 'GET', '/info/refs', call.url.searchParams.get('service')),
  'POST /:owner/:repo/git-upload-pack': (call) => serveGit(call, 'POST', '/git-upload-pack', 'git-upload-pack'),
  'POST /:owner/:repo/git-receive-pack': (call) => serveGit(call, 'POST', '/git-receive-pack', 'git-receive-pack'),
};
