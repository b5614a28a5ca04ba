/** What `npm test` leaves to `npm run test:slow`: suites that start many apps, processes or databases. */
export const SLOW = [
  '/test/(replicas|browser|interop|examples|hosts|database|events|mcp|messages|types|repair|ai/chat|ai/providers)/',
  '/test/(ai/ai-[67]|approvals/(data|time)|client/(cli|large-replies|peer-transports)|docs/(examples|context-guide|deploys-guide)|e2e/(growth|large-tasks|testing|tester-replays)|runs/(blocked|suspended|costs|checked-replay|retries|undo)|security/(encryption|secrets)|admin/(erasure|waiting)|upgrade/(release-check|old-replicas))\\.',
];

export default {
  roots: ['src', 'test'],
  testRegex: 'spec\\.ts$',
  // Only a bound on a test that hangs, and so long enough for a slow machine.
  testTimeout: 180_000,
  // The suites spend much of their time waiting for Postgres and for child processes.
  maxWorkers: 3,
  globalSetup: '<rootDir>/test/support/global-setup.js',
  globalTeardown: '<rootDir>/test/support/global-teardown.js',
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': ['ts-jest', { useESM: true, tsconfig: 'test/tsconfig.json' }] },
  moduleNameMapper: {
    '^nest-a2a$': '<rootDir>/src/index.ts',
    '^nest-a2a/(ai|ai/chat|client|grpc|mcp|protocol|testing)$': '<rootDir>/src/$1/index.ts',
    '^\\./bundle\\.js$': '<rootDir>/test/support/page-bundle.ts',
    '^\\./reply-schemas\\.js$': '<rootDir>/test/support/reply-schemas.ts',
    // Fastify's middie requires an ESM-only copy, which Jest cannot load before Node 24.
    '^path-to-regexp$': '<rootDir>/node_modules/path-to-regexp/dist/index.js',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
};
