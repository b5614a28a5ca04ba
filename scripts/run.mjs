// Compiles and runs one of the repository's programs: node scripts/run.mjs bench/main.js [arguments]
import './install.mjs';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { compile } from './compile.mjs';

const [program = '', ...args] = process.argv.slice(2);
const folder = compile();
const child = spawn(process.execPath, [join(folder, program), ...args], {
  env: { ...process.env, TEST_BUILD: folder },
  stdio: 'inherit',
});
process.on('SIGINT', () => child.kill('SIGINT'));
process.on('SIGTERM', () => child.kill('SIGTERM'));
const [code] = await once(child, 'exit');
process.exitCode = code ?? 1;
