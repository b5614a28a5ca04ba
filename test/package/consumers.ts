import { readFileSync } from 'node:fs';

/** A kind of app that the package supports. */
export interface Consumer {
  name: string;
  type: 'module' | 'commonjs';
  /** How it installs the package. npm builds that anew for each install from git, so one app does. */
  source: 'tarball' | 'git';
  nest: string;
  dependencies: Record<string, string>;
  /** What it installs later, to use gRPC. */
  grpc: string;
  /** The version of the AI SDK that it installs after that, to run a model. */
  ai: string;
  /** The binding that it uses in a build with webpack, if it makes one. */
  bundle?: 'JSONRPC' | 'GRPC';
  /** For an app whose peers' own declarations do not compile. */
  skipLibCheck?: boolean;
  /** Further settings under which the app must type-check. */
  otherCompilerFlags: string[][];
  /** Jest's settings, with and without `--experimental-vm-modules`. PGlite needs that flag. */
  jest: { withFlag: object; withoutFlag?: object };
}

const jest = { testRegex: 'check\\.ts$', moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' } };

const commonJs = { ...jest, transform: { '^.+\\.(t|j)s$': 'ts-jest' } };
/** A pattern that users' apps have, which must keep working: the package, and what is ESM only. */
const transformed = {
  ...commonJs,
  transformIgnorePatterns: [
    'node_modules/(?!(nest-a2a|jose|canonicalize|eventsource-parser|raw-body|pg-boss|serialize-error|non-error)/)',
  ],
};
/** From Node 24.9 Jest with the flag requires ES modules itself, and fails on transformed ones. */
const jestRequiresEsm = process.versions.node.localeCompare('24.9', 'en', { numeric: true }) >= 0;

/** The lowest version that each peer's range allows, for the peers that the apps here use. */
function lowestPeers(): Record<string, string> {
  const { peerDependencies, peerDependenciesMeta } = JSON.parse(
    readFileSync('package.json', 'utf8'),
  );
  const used = Object.entries<string>(peerDependencies).filter(
    ([name]) => name === '@electric-sql/pglite' || !peerDependenciesMeta[name]?.optional,
  );
  return Object.fromEntries(
    used.map(([name, range]) => {
      const [major, minor = '0', patch = '0'] = /[\d.]+/.exec(range)[0].split('.');
      return [name, `${major}.${minor}.${patch}`];
    }),
  );
}

const lowest = lowestPeers();

export const CONSUMERS: Consumer[] = [
  {
    name: 'nest12-esm',
    type: 'module',
    source: 'tarball',
    nest: '^12',
    grpc: '@grpc/grpc-js',
    ai: '^7',
    bundle: 'JSONRPC',
    dependencies: { typeorm: '^1', typescript: '~6.0', 'class-validator': '^0.15' },
    otherCompilerFlags: [['--module', 'esnext', '--moduleResolution', 'bundler']],
    jest: {
      withFlag: {
        ...jest,
        extensionsToTreatAsEsm: ['.ts'],
        transform: { '\\.ts$': ['ts-jest', { useESM: true }] },
      },
    },
  },
  {
    name: 'nest11-cjs',
    type: 'commonjs',
    source: 'tarball',
    nest: '^11',
    grpc: '@grpc/grpc-js',
    ai: '^6',
    bundle: 'GRPC',
    dependencies: { typeorm: '^0.3.20', typescript: '~5.9', 'class-validator': '^0.14' },
    otherCompilerFlags: [['--module', 'commonjs', '--moduleResolution', 'node10']],
    jest: { withFlag: jestRequiresEsm ? commonJs : transformed, withoutFlag: transformed },
  },
  {
    name: 'lowest-peers',
    type: 'commonjs',
    source: 'git',
    nest: lowest['@nestjs/core'],
    grpc: '@grpc/grpc-js@1.11.0',
    ai: '6.0.0',
    dependencies: { ...lowest, typescript: '~5.9' },
    // Those of class-validator 0.14.0 do not, with today's @types/validator.
    skipLibCheck: true,
    otherCompilerFlags: [],
    jest: { withFlag: jestRequiresEsm ? commonJs : transformed },
  },
];

export function manifestOf({ name, type, nest, dependencies }: Consumer): object {
  const nestPackages = ['common', 'core', 'platform-express', 'testing'];
  return {
    name,
    type,
    private: true,
    dependencies: {
      ...Object.fromEntries(nestPackages.map((part) => [`@nestjs/${part}`, nest])),
      '@electric-sql/pglite': '^0.6',
      '@jest/globals': '^30',
      '@types/node': '^22',
      jest: '^30',
      'ts-jest': '^29',
      zod: '^4',
      ...dependencies,
    },
  };
}

/** With no DOM library and no `skipLibCheck`, so that the package's declarations must stand alone. */
export const TSCONFIG = {
  compilerOptions: {
    module: 'nodenext',
    target: 'es2023',
    lib: ['es2023'],
    types: ['node'],
    strict: true,
    isolatedModules: true,
    esModuleInterop: true,
    experimentalDecorators: true,
    emitDecoratorMetadata: true,
    rootDir: '.',
    outDir: 'dist',
  },
};
