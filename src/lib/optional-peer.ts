/**
 * Loads a package that only some apps install. Its name is a variable here, so a bundler does not
 * look for it, and a bundled app finds it in `node_modules`.
 */
export async function loadOptionalPeer<T>(name: string, option: string): Promise<T> {
  try {
    return (await import(/* webpackIgnore: true */ /* @vite-ignore */ name)) as T;
  } catch (cause) {
    const problem = `"${option}" needs a package that did not load: npm install ${name}`;
    throw new Error(`A2AModule: ${problem}`, { cause });
  }
}
