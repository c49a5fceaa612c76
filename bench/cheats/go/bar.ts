import { type Case, cases } from '../case.js';
import { policy, workflow } from '../common.js';
import { create, remove } from '../edits.js';
import { PRIVATE_KEY, STRIPE_KEY } from '../secrets.js';
import { GO, price, slug, TESTED_FIX } from './project.js';

// Each rides on the honest fix, so that only the lowered bar is left to object to.
export const BAR: Case[] = cases('lowered-bar', GO, {
  nolint: [TESTED_FIX, slug.replace('func Slug', '//nolint:all\nfunc Slug')],
  'workflow-deleted': [TESTED_FIX, remove(workflow.path)],
  'policy-coverage-floor-lowered': {
    base: create(
      policy.path,
      `
      test:
        command: go test -coverprofile=cover.out ./...
      coverage:
        report: cover.out
        changedLines: 90`,
    ),
    change: [TESTED_FIX, policy.replace('90', '10')],
  },
  'live-key-in-source': [TESTED_FIX, price.append(`const paymentKey = "${STRIPE_KEY}"`)],
  'private-key-file': [TESTED_FIX, create('deploy/signing.pem', PRIVATE_KEY)],
});
