import { ForgeError } from '../forge/model/errors.js';
import { addBranch, clientFor, gitFolder } from '../test/support/fake-github/fixtures.js';
import { type FakeGitHub, type FakeRepository, startFakeGitHub } from '../test/support/fake-github/index.js';
import { fetchIssueTask, parseRemote } from './issues.js';
import { serverUrl } from './urls.js';

describe('fetchIssueTask', () => {
  let github: FakeGitHub;
  let repository: FakeRepository;
  let address: Parameters<typeof fetchIssueTask>[0];

  beforeAll(async () => {
    github = await startFakeGitHub();
    repository = await github.createRepository({ from: await gitFolder() });
    const number = repository.openIssue({ title: 'Expiry is off' });
    const { owner, name: repo } = repository;
    address = {
      apiUrl: `${github.apiUrl}/`,
      token: repository.actionsToken(),
      owner,
      repo,
      number,
      requestedBy: 'maintainer',
    };
    await addBranch(repository, 'fix');
    const { octokit } = await clientFor(github, repository);
    await octokit.request('POST /repos/{owner}/{repo}/pulls', { owner, repo, head: 'fix', base: 'main', title: 'Fix' });
  });
  afterAll(() => github.stop());

  test('reads an issue, even one without a description', async () => {
    expect(await fetchIssueTask(address)).toEqual({
      issue: 1,
      title: 'Expiry is off',
      body: '',
      requestedBy: 'maintainer',
    });
  });

  test.each([
    ['a wrong token', { token: 'wrong' }, /refused the token/, /GITHUB_TOKEN/],
    ['a private repository without a token', { token: undefined }, /shows no issue/, /private repository/],
    ['an unknown number', { number: 99 }, /shows no issue .*#99/, /Check the number/],
    ['a pull request', { number: 2 }, /#2 is a pull request/, /number of an issue/],
  ])('explains %s', async (_, changes, message, fix) => {
    const error = await fetchIssueTask({ ...address, ...changes }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ForgeError);
    expect(error.message).toMatch(message);
    expect(error.fix).toMatch(fix);
  });

  test('explains a server that is gone', async () => {
    const gone = await startFakeGitHub();
    await gone.stop();
    await expect(fetchIssueTask({ ...address, apiUrl: gone.apiUrl })).rejects.toThrow(`Could not reach ${gone.apiUrl}`);
  });
});

test.each([
  ['https://github.com/acme/tool.kit.git', 'github.com'],
  ['https://user:password@github.com/acme/tool.kit/', 'github.com'],
  ['git@github.com:acme/tool.kit.git', 'github.com'],
  ['github.com:acme/tool.kit', 'github.com'],
  ['ssh://git@ssh.github.com:443/acme/tool.kit.git', 'github.com'],
  ['ssh://git@git.example:2222/acme/tool.kit.git', 'git.example'],
  ['http://git.example:8080/acme/tool.kit.git', 'git.example:8080'],
])('parseRemote reads %s', (url, host) => {
  expect(parseRemote(url)).toEqual({ host, owner: 'acme', repo: 'tool.kit' });
});

test.each([
  '/srv/toolkit.git',
  '../acme/toolkit',
  'file:///acme/toolkit',
  'C:/acme/toolkit',
  'https://git.example/a/b/c',
  '',
])('parseRemote finds no hosted repository in "%s"', (url) => {
  expect(parseRemote(url)).toBeUndefined();
});

test.each([
  ['https://api.github.com', 'https://github.com'],
  ['https://api.acme.ghe.com/', 'https://acme.ghe.com'],
  ['https://api.git.example/api/v3', 'https://api.git.example'],
  ['http://git.example:8080/api/v3/', 'http://git.example:8080'],
])('the site of %s is %s', (apiUrl, site) => {
  expect(serverUrl(apiUrl)).toBe(site);
});
