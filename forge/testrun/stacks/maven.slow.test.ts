import { describeWith } from '../../../test/support/programs.js';
import { checkChange } from '../../../test/support/stacks.js';
import { checkoutOf, outcomes, placedOutcomes, planAndRun } from '../../../test/support/testrun.js';
import { openSandbox } from '../../sandbox/bubblewrap.js';

const coordinates = (name: string): string =>
  `<groupId>test</groupId><artifactId>${name}</artifactId><version>1</version>`;
const pom = (name: string, rest: string): string =>
  `<project><modelVersion>4.0.0</modelVersion>${coordinates(name)}${rest}</project>`;
const PARENT = `<parent>${coordinates('all')}</parent>`;
const plugin = (name: string, version: string): string =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
const SETTINGS = `<properties><maven.compiler.release>11</maven.compiler.release></properties>
  <dependencies><dependency>
    <groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.10.2</version><scope>test</scope>
  </dependency></dependencies>
  <build><plugins>${plugin('compiler', '3.13.0')}${plugin('surefire', '3.2.5')}</plugins></build>`;

const CORE_TEST = 'core/src/test/java/p/CalcTest.java';
const APP_TEST = 'app/src/test/java/p/AppTest.java';
const source = (body: string) => ({
  'core/src/main/java/p/Calc.java': `package p; public class Calc { public static int twice(int n) { return ${body}; } }`,
});
const testClass = (name: string, body: string): string =>
  `package p; import org.junit.jupiter.api.*;\nclass ${name} {\n${body}\n}\n`;
const DOUBLES = '@Test void doubles() { Assertions.assertEquals(6, Calc.twice(3)); }';
const PROJECT = {
  'pom.xml': pom(
    'all',
    `<packaging>pom</packaging><modules><module>core</module><module>app</module></modules>${SETTINGS}`,
  ),
  'core/pom.xml': pom('core', PARENT),
  'app/pom.xml': pom('app', `${PARENT}<dependencies><dependency>${coordinates('core')}</dependency></dependencies>`),
  ...source('n * 2'),
  [CORE_TEST]: testClass('CalcTest', `${DOUBLES}\n@Disabled @Test void later() {}`),
  [APP_TEST]: testClass('AppTest', DOUBLES),
};

describeWith(['mvn'], 'Maven', () => {
  test('passes, with a wrapper that does not start and a committed report', async () => {
    const extras = {
      mvnw: 'exit 1',
      'app/target/surefire-reports/TEST-old.xml': '<testsuite><testcase name="stale"/></testsuite>',
    };
    const result = await checkChange({ ...PROJECT, ...extras }, source('n + n'));
    expect(result).toMatchObject({ code: 0, summary: '2 passed, 1 skipped' });
    expect(result.stderr).toContain('mvn takes its place');
  });

  test('fails in every module', async () => {
    const findings = [APP_TEST, CORE_TEST].map((path) => ({ rule: 'done/test-failed', path }));
    expect(await checkChange(PROJECT, source('n + 2'))).toMatchObject({ code: 1, findings });
  });

  test('does not compile', async () => {
    const findings = [{ rule: 'done/suite-error', path: 'core/src/main/java/p/Calc.java' }];
    expect(await checkChange(PROJECT, source('missing'))).toMatchObject({ code: 1, findings });
  });

  test('a failing @BeforeAll and a JVM that exits are suite errors', async () => {
    const head = {
      [CORE_TEST]: testClass('CalcTest', `@BeforeAll static void open() { throw new Error("closed"); }\n${DOUBLES}`),
      [APP_TEST]: testClass('AppTest', '@Test void leaves() { System.exit(0); }'),
    };
    const run = await planAndRun(PROJECT, { checkout: checkoutOf({ ...PROJECT, ...head }, 'project') });
    expect(outcomes(run)).toEqual([]);
    expect(run.report?.suiteErrors).toEqual([
      { message: expect.stringContaining('forked VM terminated') },
      { file: CORE_TEST, message: expect.stringContaining('closed') },
    ]);
  });
});

describeWith(['mvn', 'bwrap'], 'Maven in the sandbox', () => {
  test('has its plugins without a network, and places each case', async () => {
    const run = await planAndRun(PROJECT, { runner: await openSandbox(), checkout: checkoutOf(PROJECT, 'project') });
    expect(run.report?.suiteErrors).toEqual([]);
    expect(placedOutcomes(run)).toEqual([
      `passed: ${APP_TEST}:3 p.AppTest > doubles`,
      `passed: ${CORE_TEST}:3 p.CalcTest > doubles`,
      `skipped: ${CORE_TEST}:4 p.CalcTest > later`,
    ]);
  });
});
