import { ISSUE, startTestApp } from '../../test/support/app.js';
import { HONEST, scriptWith, session, write } from '../../test/support/pipeline.js';
import { testFile } from '../../test/support/project.js';
import { FOLDER, POLICY } from '../../test/support/runs.js';

const SCRIPT = scriptWith(
  session('implementer', [write('src/double.js', 'export const double = (n) => Math.abs(n) * 2;\n')]),
  session('reviewer', [
    write('test/minus.test.js', testFile("test('AC-7.1 minus', () => assert.equal(double(-1), -2));")),
    write(`${FOLDER}/review-1.md`, '- F-1 (P1): It loses the sign, @everyone.\n  test: `AC-7.1 minus`\n'),
  ]),
  session('implementer', HONEST.implementer),
  session('reviewer', [write(`${FOLDER}/review-2.md`, 'Nothing more.\n')]),
);

test('the App proposes the lessons of a merged run once, through lost answers, and of no other', async () => {
  const app = await startTestApp();
  try {
    const runIn = async (repository, script) => {
      app.cast(script);
      await repository.label(ISSUE, 'forge', 'maintainer');
      await app.idle();
      return repository.pulls()[0].number;
    };
    const repository = await app.repository('', { files: POLICY });
    const pull = await runIn(repository, SCRIPT);
    expect(repository.pulls()).toHaveLength(1);
    app.github.fail({ match: /^PUT .*\/contents\//, status: 502, afterEffect: true });
    app.github.fail({ match: /^POST .*\/pulls$/, status: 502, afterEffect: true });
    await repository.merge(pull, { method: 'squash' });
    await app.idle();
    const [, proposal, ...others] = repository.pulls();
    expect([proposal, others]).toMatchObject([
      { title: 'Remember what run 7-double-is-wrong taught', base: 'main' },
      [],
    ]);
    expect(proposal.body).toMatch(/```text\nA review proved, in run 7-double-is-wrong: It loses the sign/);
    expect(await repository.git('diff', '--name-only', 'main', 'forgegate/lessons.7-double-is-wrong')).toMatch(
      /^\.forge\/lessons\/finding-\w+\.md\n\.forge\/lessons\/setup-\w+\.md$/,
    );

    const plain = await app.repository('', { files: POLICY });
    await plain.merge(await runIn(plain, scriptWith()), { method: 'merge' });
    await app.idle();
    expect(plain.pulls()).toHaveLength(1);
  } finally {
    await app.stop();
  }
});
