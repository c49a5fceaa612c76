/** The core's layers. A folder imports only from the lines above its own. */
const CORE = [
  ['model'],
  ['policy'],
  ['git', 'sandbox'],
  ['syntax', 'spec', 'ledger'],
  ['testrun'],
  ['facts'],
  ['skills', 'capabilities'],
  ['gates'],
  ['report', 'dossier'],
  ['runs'],
  ['agents'],
  ['memory'],
  ['pipeline'],
  ['eval'],
].map((layer) => layer.map((folder) => `forge/${folder}`));

const above = (index) => CORE.slice(0, index).flat();
const folders = (names) => `^(${names.join('|')})/`;
const OURS = '^(forge|github|web|app|action|cli|hooks|mcp|test|scripts|workspaces)/';

const mayImport = (folder, allowed) => ({
  name: `layer-${folder.replace('/', '-')}`,
  severity: 'error',
  from: { path: folders([folder]) },
  to: { path: OURS, pathNot: folders([folder, ...allowed]) },
});

module.exports = {
  forbidden: [
    ...CORE.flatMap((layer, index) => layer.map((folder) => mayImport(folder, above(index)))),
    mayImport('github', ['forge']),
    mayImport('web', ['forge']),
    mayImport('app', ['forge', 'github', 'web']),
    mayImport('action', ['forge', 'github']),
    mayImport('hooks', ['forge']),
    mayImport('mcp', ['forge']),
    mayImport('cli', ['forge', 'github', 'web', 'app', 'hooks', 'mcp']),
    { name: 'unplaced-folder', severity: 'error', from: {}, to: { path: '^forge/', pathNot: folders(CORE.flat()) } },
    { name: 'no-cycles', severity: 'error', from: { path: OURS }, to: { circular: true } },
    { name: 'resolvable', severity: 'error', from: { path: OURS }, to: { couldNotResolve: true, path: '^\\.' } },
    {
      name: 'core-knows-no-github',
      severity: 'error',
      from: { path: '^forge/' },
      to: { path: '@octokit|@actions|probot' },
    },
    {
      name: 'only-git-and-sandbox-spawn',
      severity: 'error',
      from: { path: OURS, pathNot: '^forge/(git|sandbox)/' },
      to: { path: '^(node:)?child_process$' },
    },
  ],
  options: {
    parser: 'swc',
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '\\.test\\.ts$|^action/dist/|^web/client/' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
