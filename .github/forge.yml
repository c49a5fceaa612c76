version: 1

paths:
  harness: [".ci/**", .dependency-cruiser.cjs, knip.json, jest.slow.config.js]
