import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { built } from '../support/build.js';

/**
 * Type-checks and compiles each TypeScript block of the pages that has a file's name on its first
 * line. It throws on any problem, and gives the path of a compiled block by its name. `beside` has
 * the code of further files by name, which the blocks may import.
 */
export function compileExamples(name: string, pages: string[], beside = {}) {
  const folder = built(name);
  mkdirSync(folder);
  const blocks = pages.flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(/^```ts\n(\/\/ (\S+\.ts)\n.*?)^```/gms)].map(
      ([, code, file]) => [file, code],
    ),
  );
  const files = [...blocks, ...Object.entries<string>(beside)].map(([file, code]) => {
    writeFileSync(join(folder, file), code, { flag: 'wx' });
    return join(folder, file);
  });
  const { config } = ts.readConfigFile('tsconfig.json', (path) => readFileSync(path, 'utf8'));
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, process.cwd());
  const program = ts.createProgram(files, { ...options, declaration: false });
  for (const file of files) {
    const source = program.getSourceFile(file);
    const problems = [
      ...program.getSyntacticDiagnostics(source),
      ...program.getSemanticDiagnostics(source),
    ];
    const messages = problems.map(({ messageText }) =>
      ts.flattenDiagnosticMessageText(messageText, '\n'),
    );
    if (messages.length > 0) throw new Error(`${file}: ${messages.join('\n')}`);
    program.emit(source, (_, code) => writeFileSync(file.replace(/ts$/, 'js'), code));
  }
  return (file: string) => join(folder, file);
}
