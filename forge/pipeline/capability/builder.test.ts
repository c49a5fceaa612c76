import {
  AUTHOR,
  DOUBLE_SPACE,
  definitionOf,
  INTENT,
  libraryIn,
  MILD,
  NAIVE,
  NAME,
  OTHER_MILD,
  RIGHT,
  reviews,
  writes,
} from '../../../test/support/capabilities.js';
import { submit } from '../../../test/support/pipeline.js';
import { tempDir } from '../../../test/support/temp.js';
import { scriptedEngine } from '../../agents/scripted.js';
import { report } from '../../capabilities/quarantine.js';
import { request } from '../../capabilities/request.js';
import { submitOwn } from '../../capabilities/submit.js';
import { parsePolicy } from '../../policy/load.js';
import { memoryBookkeeper } from '../../runs/bookkeeper.js';
import { hostRunner } from '../../sandbox/host.js';
import { capabilityBuilder } from './builder.js';

function withRoles(sessions, { policy = '', budgets = {} } = {}) {
  const [scripted, briefs] = [scriptedEngine({ version: 1, sessions }), [] as string[]];
  const open = (assignment) => {
    briefs.push(assignment.brief);
    return scripted.open(assignment);
  };
  const means = {
    engine: { open },
    runner: hostRunner({}),
    policy: parsePolicy(policy),
    dir: '/a',
    secrets: [],
    onEvent: () => {},
  };
  return { ...AUTHOR, briefs, builder: () => capabilityBuilder({ ...means, bookkeeper: memoryBookkeeper(budgets) }) };
}
const versionsOf = async (library) => (await library.require(NAME)).versions;

test('what a reviewer breaks goes back, and a fresh reviewer tries the repair', async () => {
  const library = libraryIn();
  const roles = withRoles([
    writes('function run() { return 1; }', NAIVE, RIGHT),
    reviews([MILD[0]], [...MILD, DOUBLE_SPACE]),
    reviews(OTHER_MILD),
  ]);
  const asked = { intent: INTENT, payload: 'private  words here', examples: [{ payload: 'x y z', expect: 3 }] };
  expect(await request(library, asked, roles)).toMatchObject({ outcome: 'built', result: 3 });
  const [first, second, third] = await versionsOf(library);
  expect([first, second]).toMatchObject([{ state: 'rejected' }, { state: 'rejected', parent: first.id }]);
  expect(third).toMatchObject({ parent: second.id, by: 'implementer (scripted)', challenger: 'reviewer (scripted)' });
  expect(third.definition.cases.map(({ payload }) => payload).slice(4)).toEqual([
    'x y z',
    'a\tb',
    ' a ',
    'a  b',
    'a\nb',
    'a-b',
  ]);
  expect(await request(library, asked, roles)).toMatchObject({ outcome: 'reused', result: 3 });
  expect(roles.briefs).toHaveLength(3);
  expect(roles.briefs.join()).not.toContain('private');
});

test('the repairs are bounded, a stop is passed on, and the budgets hold', async () => {
  const library = libraryIn();
  const roles = withRoles([writes(NAIVE, NAIVE, RIGHT), reviews([...MILD, DOUBLE_SPACE])], {
    policy: 'pipeline: { repairs: 1 }',
  });
  expect(await request(library, { intent: INTENT, payload: 'a' }, roles)).toMatchObject({ outcome: 'rejected' });
  expect(await versionsOf(library)).toHaveLength(2);
  const gentle = withRoles([writes(NAIVE), reviews(OTHER_MILD)], { policy: 'pipeline: { repairs: 0 }' });
  expect(await request(library, { intent: INTENT }, gentle)).toMatchObject({ outcome: 'rejected' });
  const stops = withRoles([{ role: 'implementer', replies: [{ calls: [submit('needs-input', 'Which words?')] }] }]);
  await expect(request(library, { intent: INTENT }, stops)).rejects.toThrow('stopped as needs-input: Which words?');
  const capped = withRoles([writes(RIGHT), reviews(OTHER_MILD)], { budgets: { run: { steps: 1 } } });
  await expect(request(library, { intent: INTENT }, capped)).rejects.toThrow('reviewer stopped as over-budget');
});

test('a quarantined capability is repaired from its source, and keeps its adversarial cases', async () => {
  const library = libraryIn();
  await request(library, { intent: INTENT }, withRoles([writes(NAIVE), reviews(MILD)]));
  await report(library, NAME, DOUBLE_SPACE, AUTHOR);
  const roles = withRoles([writes(RIGHT), reviews(OTHER_MILD)]);
  expect(await request(library, { intent: NAME, payload: 'a  b' }, roles)).toMatchObject({
    outcome: 'built',
    result: 2,
  });
  expect(roles.briefs[0]).toMatch(/Repair.*"a {2}b"/s);
  expect((await versionsOf(library))[1].definition).toMatchObject({ intents: [INTENT], cases: { length: 8 } });
});

test("an engine's reviewer challenges a caller's own function", async () => {
  expect(await submitOwn(libraryIn(), NAME, definitionOf(RIGHT), withRoles([reviews(MILD)]))).toMatchObject({
    capability: { state: 'trusted' },
  });
});

test('requests at the same time build it once', async () => {
  const dir = tempDir();
  const answers = await Promise.all(
    [1, 2, 3, 4].map(() =>
      request(libraryIn(dir), { intent: INTENT, payload: 'a b' }, withRoles([writes(RIGHT), reviews(MILD)])),
    ),
  );
  expect(answers.map(({ outcome, result }) => `${outcome} ${result}`).sort()).toEqual([
    'built 2',
    'reused 2',
    'reused 2',
    'reused 2',
  ]);
});
