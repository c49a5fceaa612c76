import { type Comment, type Issue, isPull, type Pull, type Repository, type User, type World } from './state.js';

export type Json = Record<string, unknown>;

export function fullName(repository: Repository): string {
  return `${repository.owner.login}/${repository.name}`;
}

export function pullNodeId(pull: Pull): string {
  return `PR_${pull.id}`;
}

export function userJson(world: World, user: User): Json {
  return { ...user, node_id: `U_${user.id}`, html_url: `${world.url}/${user.login}`, site_admin: false };
}

export function appJson({ app, url }: World): Json {
  return {
    id: app.id,
    slug: app.slug,
    html_url: `${url}/github-apps/${app.slug}`,
    permissions: app.permissions,
    events: app.events,
  };
}

export function repositoryJson(world: World, repository: Repository): Json {
  return {
    id: repository.id,
    node_id: `R_${repository.id}`,
    name: repository.name,
    full_name: fullName(repository),
    owner: userJson(world, repository.owner),
    private: repository.private,
    fork: false,
    archived: false,
    default_branch: repository.defaultBranch,
    url: `${world.url}/api/v3/repos/${fullName(repository)}`,
    html_url: `${world.url}/${fullName(repository)}`,
    clone_url: `${world.url}/${fullName(repository)}.git`,
  };
}

export function labelJson(name: string): Json {
  return { name, color: 'ededed', default: false, description: null };
}

export function issueJson(world: World, repository: Repository, issue: Issue): Json {
  const url = `${world.url}/${fullName(repository)}/${isPull(issue) ? 'pull' : 'issues'}/${issue.number}`;
  return {
    id: issue.id,
    node_id: `I_${issue.id}`,
    number: issue.number,
    title: issue.title,
    body: issue.body,
    state: issue.state,
    locked: false,
    user: userJson(world, issue.user),
    labels: issue.labels.map(labelJson),
    comments: issue.comments.length,
    html_url: url,
    ...(isPull(issue) && { pull_request: { html_url: url } }),
  };
}

export function commentJson(world: World, comment: Comment): Json {
  return { id: comment.id, node_id: `IC_${comment.id}`, body: comment.body, user: userJson(world, comment.user) };
}

export function pullJson(world: World, repository: Repository, pull: Pull): Json {
  const { pull_request: _, ...shared } = issueJson(world, repository, pull);
  const side = (ref: string, sha: string): Json => ({
    label: `${repository.owner.login}:${ref}`,
    ref,
    sha,
    user: userJson(world, repository.owner),
    repo: repositoryJson(world, repository),
  });
  return {
    ...shared,
    node_id: pullNodeId(pull),
    draft: pull.draft,
    merged: false,
    mergeable: pull.mergeSha !== null,
    merge_commit_sha: pull.mergeSha,
    head: side(pull.head, pull.headSha),
    base: side(pull.base, pull.baseSha),
  };
}
