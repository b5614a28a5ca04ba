// Compares the built package's public API with the reports in `api`, or with --write rewrites them.
// Either way it fails on an export that has no doc comment.
import { mkdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { CompilerState, Extractor, ExtractorConfig } from '@microsoft/api-extractor';
import { root } from './tsc.mjs';

const write = process.argv.includes('--write');
const configFile = join(root, 'scripts/api-extractor.json');
const manifestFile = join(root, 'package.json');
/** @type {{ name: string, exports: Record<string, { types?: string }> }} */
const manifest = JSON.parse(readFileSync(manifestFile, 'utf8'));

/**
 * @param {string} entry
 * @param {string} types
 * @returns {ExtractorConfig}
 */
function configOf(entry, types) {
  const configObject = ExtractorConfig.loadFile(configFile);
  configObject.projectFolder = root;
  configObject.mainEntryPointFilePath = join(root, types);
  Object.assign(configObject.apiReport ?? {}, { reportFileName: entry.replaceAll('/', '-') });
  return ExtractorConfig.prepare({
    configObject,
    configObjectFullPath: configFile,
    packageJsonFullPath: manifestFile,
  });
}

/**
 * @param {ExtractorConfig} config
 * @param {CompilerState} compilerState
 * @returns {string[]} What is wrong with the entry point.
 */
function check(config, compilerState) {
  const result = Extractor.invoke(config, {
    compilerState,
    localBuild: write,
    printApiReportDiff: !write,
  });

  const report = readFileSync(config.reportTempFilePath, 'utf8');
  const bare = report.matchAll(/^\/\/ @public.* \(undocumented\)\n(export .+)/gm);
  const problems = [...bare].map(([, declaration]) => `has no doc comment on: ${declaration}`);
  if (!write && result.apiReportChanged) {
    problems.push('has changed. If that is meant, run "npm run api:report" and commit the result.');
  } else if (!result.succeeded) {
    problems.push('has the faults that API Extractor printed above.');
  }
  return problems;
}

mkdirSync(join(root, 'api'), { recursive: true });
const entries = Object.entries(manifest.exports).flatMap(([subpath, { types }]) => {
  const entry = posix.join(manifest.name, subpath);
  return types ? [{ entry, config: configOf(entry, types) }] : [];
});
const additionalEntryPoints = entries.map(({ config }) => config.mainEntryPointFilePath);
/** @type {CompilerState | undefined} */
let compilerState;
for (const { entry, config } of entries) {
  compilerState ??= CompilerState.create(config, { additionalEntryPoints });
  for (const problem of check(config, compilerState)) {
    console.error(`${entry} ${problem}`);
    process.exitCode = 1;
  }
}
