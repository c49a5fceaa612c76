import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describeWith } from '../../../test/support/programs.js';
import { checkChange } from '../../../test/support/stacks.js';
import { tempDir, writeFiles } from '../../../test/support/temp.js';
import { checkoutOf, outcomes, placedOutcomes, planAndRun } from '../../../test/support/testrun.js';
import { openSandbox } from '../../sandbox/bubblewrap.js';

const crate = (name: string, rest = ''): string =>
  `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${rest}`;
const library = (body: string) => ({
  'src/lib.rs': `mod inner;
/// \`\`\`
/// assert_eq!(my_calc::double(3), 6);
/// \`\`\`
pub fn double(n: i32) -> i32 { ${body} }
`,
});
const PROJECT = {
  'Cargo.toml': crate('my-calc', '[workspace]\nmembers = ["tool"]\n'),
  ...library('n * 2'),
  'src/inner.rs': `#[cfg(test)]
mod tests {
    #[test] fn doubles() { assert_eq!(crate::double(3), 6); }
    #[test] #[ignore = "slow"] fn later() {}
    #[test] #[should_panic] fn panics() { panic!(); }
}
`,
  'tests/api.rs': '#[test]\nfn doubles() { println!("test fake ... ok"); assert_eq!(my_calc::double(4), 8); }\n',
  'tool/Cargo.toml': crate('tool'),
  'tool/src/main.rs':
    'fn main() {}\n#[test] fn noisy() { std::process::Command::new("echo").arg("hi").status().unwrap(); }\n',
};

describeWith(['cargo'], 'Cargo', () => {
  test("passes, and leaves the user's target folder alone", async () => {
    const target = tempDir();
    const result = await checkChange(PROJECT, library('n + n'), { CARGO_TARGET_DIR: target });
    expect(result).toMatchObject({ code: 0, summary: '5 passed, 1 skipped' });
    expect(readdirSync(target)).toEqual([]);
  });

  test('fails in every kind of test', async () => {
    const findings = ['src/inner.rs', 'tests/api.rs', 'src/lib.rs'].map((path) => ({ rule: 'done/test-failed', path }));
    const result = await checkChange(PROJECT, library('n + 2'));
    expect(result).toMatchObject({ code: 1, findings: expect.arrayContaining(findings) });
    expect(result.summary).toBe('2 passed, 3 failed, 1 skipped');
  });

  test("takes over an earlier copy's compiled dependencies, and none of its own code", async () => {
    const parent = tempDir();
    const copy = (name: string, body: string) => {
      const checkout = { root: join(parent, name), dir: join(parent, name, 'tree') };
      writeFiles(checkout.dir, {
        ...PROJECT,
        'tool/Cargo.toml': crate('tool', '[dependencies]\nitoa = "1"\n'),
        ...library(body),
      });
      return checkout;
    };
    // Both are written first, so the second's files are older than the first's build.
    const [first, second] = [copy('first', 'n * 2'), copy('second', 'n + 2')];
    expect(await planAndRun(PROJECT, { checkout: first })).toMatchObject({
      exitCode: 0,
      output: expect.stringContaining('Compiling itoa'),
    });
    rmSync(first.root, { recursive: true });
    const run = await planAndRun(PROJECT, { checkout: second });
    expect(outcomes(run).filter((line) => line.startsWith('failed'))).toHaveLength(3);
    expect(run.output).not.toContain('Compiling itoa');
  });

  test('does not compile', async () => {
    const findings = [{ rule: 'done/suite-error', path: 'src/lib.rs' }];
    expect(await checkChange(PROJECT, library('missing'))).toMatchObject({ code: 1, findings });
  });

  test('places each case; an early exit and an example that does not compile are suite errors', async () => {
    const head = {
      'tests/api.rs': '#[test] fn leaves() { std::process::exit(0); }\n',
      'tool/src/lib.rs': '/// ```\n/// tool::missing();\n/// ```\npub fn a() {}\n',
    };
    const run = await planAndRun(PROJECT, {
      head,
      settings: { command: 'cargo test -q --workspace -- --test-threads=1' },
    });
    expect(placedOutcomes(run)).toEqual([
      'passed: src/inner.rs:3 inner > tests > doubles',
      'passed: src/inner.rs:5 inner > tests > panics',
      'passed: src/lib.rs:2 doc-tests > double',
      'passed: tool/src/main.rs:2 noisy',
      'skipped: src/inner.rs:4 inner > tests > later',
    ]);
    expect(run.report?.suiteErrors.map(({ file }) => file)).toEqual(['tests/api.rs', 'tool/src/lib.rs']);
  });
});

describeWith(['cargo', 'bwrap'], 'Cargo in the sandbox', () => {
  test('has its crates without a network', async () => {
    const files = {
      'Cargo.toml': crate('a', '[dependencies]\nitoa = "1"\n'),
      'src/lib.rs': '#[test] fn formats() { assert_eq!(itoa::Buffer::new().format(1), "1"); }\n',
    };
    const run = await planAndRun(files, { runner: await openSandbox(), checkout: checkoutOf(files, 'project') });
    expect(outcomes(run)).toEqual(['passed: formats']);
  });
});
