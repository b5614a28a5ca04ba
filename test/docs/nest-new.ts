import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';

/** Runs the README's `nest new`, and gives the source files that the README leaves as they are. */
export async function filesOfNestNew() {
  const [, command] = /^npx @nestjs\/cli (new my-app.*) &&/m.exec(
    readFileSync('README.md', 'utf8'),
  );
  const flags = ['--skip-install', '--skip-git', '--skip-skills', '--package-manager=npm'];
  const cli = resolve('node_modules/@nestjs/cli/bin/nest.js');
  const cwd = mkdtempSync(join(tmpdir(), 'nest-a2a-new-'));
  try {
    await promisify(execFile)(process.execPath, [cli, ...command.split(' '), ...flags], { cwd });
    const read = (name) => readFileSync(join(cwd, 'my-app/src', name), 'utf8');
    return {
      'app.controller.ts': read('app.controller.ts'),
      'app.service.ts': read('app.service.ts'),
      'main.ts': read('main.ts').replace(/(app\.listen\(.*)\)/, "$1, '127.0.0.1')"),
    };
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
