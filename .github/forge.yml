version: 1

test:
  # The tests start the bin and pack the project, which a borrowed install would make unlike a user's.
  install: npm ci

paths:
  harness: [".ci/**", .dependency-cruiser.cjs, knip.json, jest.slow.config.js]
