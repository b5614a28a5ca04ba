import { readFile } from 'node:fs/promises';

/** The browser's modules, which the compiler puts in the folder above. Nothing else is served. */
const SCRIPTS = [
  'api.js',
  'app.js',
  'dom.js',
  'inbox.js',
  'question.js',
  'schema-fields.js',
  'sign-in.js',
  'stats.js',
  'task-list.js',
  'task-page.js',
  'timeline.js',
  'widgets.js',
];

export async function readScript(file: string): Promise<string | undefined> {
  if (!SCRIPTS.includes(file)) return undefined;
  return readFile(new URL(`../${file}`, import.meta.url), 'utf8');
}
