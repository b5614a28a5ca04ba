import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, it } from '@jest/globals';
import { chromium, type Browser } from 'playwright-core';

const FOLDERS = [...(process.env.PATH?.split(delimiter) ?? []), '/usr/bin'];
const MISSING = 'no Chromium was found: install it, or set CHROMIUM_PATH';

/** The headless shell comes first, since it opens a page at a fraction of the whole browser's cost. */
const executablePath =
  process.env.CHROMIUM_PATH ||
  ['chromium-headless-shell', 'chromium', 'chromium-browser']
    .flatMap((name) => FOLDERS.map((folder) => join(folder, name)))
    .find((path) => existsSync(path));

/** `describe` for a suite that needs a browser. With none, it is skipped, or fails where CI is set. */
export function describeWithChromium(name: string, suite: () => void): void {
  if (executablePath) return describe(name, suite);
  if (process.env.CI) {
    return it(name, () => {
      throw new Error(`CI allows no skip, and ${MISSING}.`);
    });
  }
  // Jest prints the names of skipped tests only with --verbose.
  process.stderr.write(`Skipped "${name}": ${MISSING}.\n`);
  describe.skip(`${name} (${MISSING})`, suite);
}

/** A headless Chromium, which the caller closes. */
export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
