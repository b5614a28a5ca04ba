import { spawn } from 'node:child_process';
import { once } from 'node:events';

/**
 * Runs a compiled server as a child process, and resolves once it prints what `ready` matches:
 * by default its loopback URL.
 */
export async function startProgram(file, env = {}, ready = /http:\/\/127\.0\.0\.1:\d+(?=\D)/) {
  // Optimising PGlite's WebAssembly takes longer than a test uses it.
  const child = spawn(process.execPath, ['--liftoff-only', file], {
    env: { ...process.env, ...env },
  });
  const exited = once(child, 'exit');
  let output = '';
  const url = await new Promise<string>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => {
        const match = ready.exec((output += text));
        if (match) resolve(match[0]);
      });
    }
    child.once('close', () => reject(new Error(`${file} exited before it was ready:\n${output}`)));
  });
  return {
    child,
    url,
    output: () => output,
    /** Resolves to the exit code and the signal. */
    stop(signal: NodeJS.Signals = 'SIGKILL') {
      child.kill(signal);
      return exited;
    },
  };
}
