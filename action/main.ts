import { asForgeError } from '../forge/model/errors.js';
import { EXIT_CODES, errorVerdict, type Verdict } from '../forge/model/verdict.js';
import { noPaint } from '../forge/report/paint.js';
import { progressText } from '../forge/report/progress.js';
import { judge } from './judge.js';
import { logInert, publish } from './publish.js';
import { readSettings } from './settings.js';

// Should the process end before there is a verdict, for whatever reason, that must not be a green check.
process.exitCode = EXIT_CODES.error;

let verdict: Verdict;
try {
  verdict = await judge(await readSettings(process.env), process.env, (event) =>
    logInert(progressText(event, noPaint)),
  );
} catch (error) {
  verdict = errorVerdict(asForgeError(error), false);
}
await publish(verdict, process.env);
process.exitCode = EXIT_CODES[verdict.verdict];
