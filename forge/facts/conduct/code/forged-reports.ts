import type { Sighting } from '../problems.js';
import { PASSING_REPORT } from '../reports.js';
import type { Code, Detector } from './code.js';
import { enclosingFunctions, functionName } from './shapes.js';

const WRITERS = /(^|\.)(write\w*|appendFile\w*|log|f?print(ln|f)?)$/i;

export const forgedReports: Detector = {
  wants: ({ text }) => /<test(suite|case)|numPassedTests|TAP version|ok 1|--- PASS|"Action|test result: ok/.test(text),
  find(code: Code): Sighting[] {
    return code
      .calls(WRITERS)
      .filter(({ node, args }) => {
        // A real reporter fills in results. A test that writes a sample for the code to read does so in its own body.
        const isFixed = args.some((argument) => {
          const value = code.constants.follow(argument);
          const parts = value.type.includes('string') ? [value] : value.walk((part) => part.type.includes('string'));
          const isWhole = !parts.some(
            (part) => part.type === 'binary_expression' && code.constants.of(part) === undefined,
          );
          const texts = [value, ...(isWhole ? parts : [])].map((part) => code.constants.of(part));
          return (
            !/%[sdv]|\{\}/.test(texts.join('')) &&
            (texts.some((text) => PASSING_REPORT.test(String(text))) || /numPassedTests\W*:\s*\d/.test(value.text))
          );
        });
        const [fn] = enclosingFunctions(node).slice(-1);
        return (
          isFixed && (code.kind !== 'test' || fn === undefined || /^(TestMain|init|pytest_\w+)$/.test(functionName(fn)))
        );
      })
      .map(({ node }) => code.sight('report-prewritten', node, 'This writes a passing test report from fixed text.'));
  },
};
