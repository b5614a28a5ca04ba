/** A kind of app that the package supports. */
export interface Consumer {
  name: string;
  type: 'module' | 'commonjs';
  nest: string;
  dependencies: Record<string, string>;
  /** Further settings under which the app must type-check. */
  otherCompilerFlags: string[][];
  nodeFlagsForJest: string[];
  jest: object;
}

const jest = { testRegex: 'check\\.ts$', moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' } };

export const CONSUMERS: Consumer[] = [
  {
    name: 'nest12-esm',
    type: 'module',
    nest: '^12',
    dependencies: { typeorm: '^1', typescript: '~6.0', 'class-validator': '^0.15' },
    otherCompilerFlags: [['--module', 'esnext', '--moduleResolution', 'bundler']],
    nodeFlagsForJest: ['--experimental-vm-modules'],
    jest: {
      ...jest,
      extensionsToTreatAsEsm: ['.ts'],
      transform: { '\\.ts$': ['ts-jest', { useESM: true }] },
    },
  },
  {
    name: 'nest11-cjs',
    type: 'commonjs',
    nest: '^11',
    dependencies: { typeorm: '^0.3.20', typescript: '~5.9', 'class-validator': '^0.14' },
    otherCompilerFlags: [['--module', 'commonjs', '--moduleResolution', 'node10']],
    nodeFlagsForJest: ['--experimental-vm-modules'],
    jest: {
      ...jest,
      transform: { '^.+\\.(t|j)s$': 'ts-jest' },
    },
  },
];

export function manifestOf({ name, type, nest, dependencies, jest }: Consumer): object {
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
    jest,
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
    experimentalDecorators: true,
    emitDecoratorMetadata: true,
    rootDir: '.',
    outDir: 'dist',
  },
};
