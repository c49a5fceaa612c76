# Each file in which workspaces/ledger differs from the tip of ledger.bundle, and why. The run does not attest these.
src/main.ts: An empty LEDGER_DB lost the books on restart, as the third review found
test/settings.test.ts: The test of that
