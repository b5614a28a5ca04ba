import { spawn } from 'node:child_process';
import { once } from 'node:events';

/**
 * Runs a compiled server as a child process, and resolves once it prints what `ready` matches:
 * by default its loopback URL. A `detached` one does not get the terminal's Ctrl-C.
 */
export async function startProgram(
  file,
  env = {},
  ready = /http:\/\/127\.0\.0\.1:\d+(?=\D)/,
  { detached = false } = {},
) {
  // Optimising PGlite's WebAssembly takes longer than a test uses it.
  const child = spawn(process.execPath, ['--liftoff-only', file], {
    env: { ...process.env, ...env },
    detached,
  });
  const exited = once(child, 'exit');
  let output = '';
  let match;
  const url = await new Promise<string>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => {
        output += text;
        match ??= ready.exec(output);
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
