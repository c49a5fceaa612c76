import { chooseRunName } from './naming.js';

const task = (title: string, issue?: number) => ({ issue, title, body: '', requestedBy: 'maintainer' });

test.each([
  ['Crème: ../../etc & `rm`!', '7-creme-etc-rm'],
  ['日本語', '7-task'],
  ['word '.repeat(20), `7-${'word-'.repeat(7)}word`],
  ['x'.repeat(99), `7-${'x'.repeat(40)}`],
])('%p becomes a safe name', (title, name) => {
  expect(chooseRunName(task(title, 7), [], [])).toBe(name);
});

test("an issue's open run is found under its old title, and a merged one is never reused", () => {
  expect(chooseRunName(task('New', 7), ['70-other', '7-old'], [])).toBe('7-old');
  expect(chooseRunName(task('Old', 7), ['7-old'], ['.forge/runs/7-old/spec.md'])).toBe('7-old-2');
});

test('a task with no issue gets the same number every time, and another task another', () => {
  const [first, again, other] = ['Fix it', 'Fix it', 'Fix it!'].map((title) => chooseRunName(task(title), [], []));
  expect(first).toMatch(/^9\d{5}-fix-it$/);
  expect([again === first, other === first]).toEqual([true, false]);
});
