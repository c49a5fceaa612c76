import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

/** Some tests start the bin, and must not meet one that is older than the source. */
export default function build() {
  execFileSync(process.execPath, [fileURLToPath(new URL('../../scripts/build.js', import.meta.url))], {
    stdio: 'inherit',
  });
}
