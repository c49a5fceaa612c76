import assert from 'node:assert/strict';
import { packageFile } from '../forge/model/assets.js';
import { makeScratchFolder } from '../forge/model/scratch.js';
import { measure } from './measure.js';

const cwd = makeScratchFolder();
const cli = packageFile('dist/cli.js');
const exits = (code: number) => (result: { status: number | null }) => assert.equal(result.status, code);

// Outside a repository and a workflow, both load all that a check needs and then stop with exit 2.
const jobs = {
  'node -e 0': { args: ['-e', '0'] },
  'forgegate --version': { args: [cli, '--version'], verify: exits(0) },
  'forgegate check': { args: [cli, 'check'], cwd, verify: exits(2) },
  'the Action': { args: [packageFile('action/dist/main.js')], env: { RUNNER_TEMP: cwd }, verify: exits(2) },
};
const figures = measure(Object.values(jobs), 21);
for (const [index, name] of Object.keys(jobs).entries()) {
  const ms = figures[index]?.ms ?? 0;
  console.log(`${name.padEnd(20)} ${ms} ms (+${ms - (figures[0]?.ms ?? 0)})`);
}
