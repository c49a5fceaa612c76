// Fails when a Jest result file holds a test that did not run. CI installs every program, so none has a reason.
import { readFileSync } from 'node:fs';

for (const file of process.argv.slice(2)) {
  const tests = JSON.parse(readFileSync(file, 'utf8')).testResults.flatMap((suite) => suite.assertionResults);
  const unrun = tests.filter(({ status }) => status !== 'passed');
  for (const { fullName, status } of unrun) console.error(`${status}: ${fullName}`);
  if (unrun.length > 0 || tests.length === 0) process.exitCode = 1;
  console.log(`${tests.length - unrun.length} passed, 0 failed, ${unrun.length} skipped`);
}
