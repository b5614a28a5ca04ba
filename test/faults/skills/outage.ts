import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

// A service that a task calls is down until someone mends it. Files say which have been mended, so
// that all replicas agree, and a kill takes nothing back.

export const isMended = (folder, name) => existsSync(join(folder, `mended ${name}`));

export const mend = (folder, name) => writeFileSync(join(folder, `mended ${name}`), '');
