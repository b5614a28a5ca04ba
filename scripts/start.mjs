// Installs what is out of date, builds, then becomes the demo, so that signals reach it.
// package.json starts this with `exec`, since dash would not pass npm's signals on. Windows has no
// `exec`, and takes the command after `||`.
import './install.mjs';
import { generate } from './generate.mjs';
import { tsc } from './tsc.mjs';

console.log('Building the demo.');
tsc('--noCheck', '--declaration', 'false');
generate('dist');
await import(new URL('../dist/examples/main.js', import.meta.url).href);
