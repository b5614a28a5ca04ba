// Builds the package into an empty `dist`, so that no output of a deleted source is published.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { generate } from './generate.mjs';
import { bundleGrpc } from './bundle-grpc.mjs';
import { root, tsc } from './tsc.mjs';

rmSync(join(root, 'dist'), { recursive: true, force: true });
tsc('-p', 'tsconfig.build.json');
generate('dist');
bundleGrpc('dist');
