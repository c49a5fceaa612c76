import fast from './jest.config.js';

/** `npm run test:slow`: the longer suites, and tests that need another program or the package registry. */
export default {
  ...fast,
  testMatch: ['**/*.slow.test.ts'],
  testPathIgnorePatterns: ['/node_modules/', '<rootDir>/workspaces/'],
  testTimeout: 600_000,
};
