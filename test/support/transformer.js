// Jest's transformer for TypeScript. It compiles nothing, since the global set-up has compiled every file.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';

function readBuilt(path, extension, { config }) {
  const file = relative(config.rootDir, path).replace(/\.ts$/, extension);
  return readFileSync(join(process.env.TEST_BUILD, file), 'utf8');
}

export default {
  getCacheKey: (source, path, options) =>
    createHash('sha1')
      .update([path, options.instrument, source, readBuilt(path, '.js', options)].join('\0'))
      .digest('hex'),

  process: (_source, path, options) => ({
    code: readBuilt(path, '.js', options).replace(/^\/\/# sourceMappingURL=.*/m, ''),
    map: { ...JSON.parse(readBuilt(path, '.js.map', options)), sources: [path] },
  }),
};
