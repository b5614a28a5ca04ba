const shared = {
  roots: ['src', 'test'],
  testEnvironment: '<rootDir>/test/support/environment.js',
  extensionsToTreatAsEsm: ['.ts'],
  transform: { '\\.ts$': '<rootDir>/test/support/transformer.js' },
  moduleNameMapper: {
    '^nest-a2a$': '<rootDir>/src/index.ts',
    '^nest-a2a/(ai|ai/chat|client|grpc|mcp|protocol|testing)$': '<rootDir>/src/$1/index.ts',
    '^\\./bundle\\.js$': '<rootDir>/test/support/page-bundle.ts',
    '^\\./reply-schemas\\.js$': '<rootDir>/test/support/reply-schemas.ts',
    '^@electric-sql/pglite$': '<rootDir>/test/support/pglite.ts',
    // Fastify's middie requires an ESM-only copy, which Jest cannot load before Node 24.
    '^path-to-regexp$': '<rootDir>/node_modules/path-to-regexp/dist/index.js',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
};

// A file's name says where it runs. `x.slow.spec.ts` starts many apps, processes or databases, and
// is left out of `npm test`. `x.slow.pgbouncer.spec.ts` also runs a second time, behind PgBouncer.
export default {
  projects: [
    { ...shared, displayName: 'quick', testMatch: ['**/*.spec.ts', '!**/*.slow.*'] },
    { ...shared, displayName: 'slow', testMatch: ['**/*.slow.spec.ts', '**/*.slow.*.spec.ts'] },
    {
      ...shared,
      displayName: 'pgbouncer',
      testMatch: ['**/*.pgbouncer.spec.ts'],
      globals: { BEHIND_PGBOUNCER: true },
    },
  ],
  // Only a bound on a test that hangs, and so long enough for a slow machine.
  testTimeout: 180_000,
  // The suites spend much of their time waiting for Postgres and for child processes.
  maxWorkers: 4,
  // Node never frees a suite's ES modules, so a worker is replaced when it has grown.
  workerIdleMemoryLimit: '1500MB',
  testSequencer: '<rootDir>/test/support/sequencer.js',
  globalSetup: '<rootDir>/test/support/global-setup.js',
  globalTeardown: '<rootDir>/test/support/global-teardown.js',
};
