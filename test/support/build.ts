import { join } from 'node:path';

/** The compiled form of a file of this repository, for a child process to run. */
export const built = (source) => join(process.env.TEST_BUILD, source.replace(/\.ts$/, '.js'));
