import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { MIGRATIONS } from '../../migrations/index.js';
import { freshStore } from '../support/database.js';
import { ApiNames, readReports } from './names/api-names.js';
import { codesIn } from './names/codes.js';
import { lostNames } from './names/lost-names.js';
import { wordsIn } from './names/markdown.js';
import { LIST_FILE, parseList, printList, type Name } from './names/name-list.js';
import { missingRoutes, routesIn } from './names/routes.js';
import { changedMigrations } from './support/released-migrations.js';

const documented = parseList(readFileSync(LIST_FILE, 'utf8'));
const apiOf = (code) => new ApiNames({ 'nest-a2a': `\`\`\`ts\n${code}\n\`\`\`` });
const named = (problems) => problems.map((problem) => /`(.+?)`/.exec(problem)[1]);

describe('the names of the API', () => {
  const list = apiOf(`
    interface Limits { shown?: number; hidden?: number }
    export interface Options { limits?: Partial<Limits>; mode: 'on' | 'off' | 'odd' }
    export class Module { static start(options: Options): Promise<{ id: string }[]>; stop(): void }
    export function helper(): void;`).list(
    wordsIn(
      "Call `Module.start({ limits: { shown } })`, with `mode` `'on'` or `off`, for each `id`.",
    ),
  );
  const lost = (code, changelog = '') =>
    named(lostNames(list, { api: apiOf(code), codes: new Set(), missingRoutes: [] }, changelog));

  test('are listed if the docs show them as code', () => {
    expect(printList(list).split('\n')).toEqual([
      'nest-a2a Module.start(): id',
      'nest-a2a Module.start(...).limits: shown',
      "nest-a2a Module.start(...).mode: 'off' 'on'",
      'nest-a2a Module.start(...): limits mode',
      'nest-a2a Module: start',
      'nest-a2a: Module',
      '',
    ]);
  });

  test('may go, or change their types, where the docs did not show them', () => {
    const redesigned = `
      type Settings = { limits: { shown: string } } & { mode?: 'on' | 'off' | 'new' };
      export const Module: { start(settings: Settings): Promise<{ id: string }[]> };`;
    expect(lost(redesigned)).toEqual([]);
  });

  const smaller = `export class Module { static start(options: { id: 1; mode: 'on' }): {} }`;

  test('are missed where the docs showed them, each once', () => {
    expect(lost(smaller).toSorted()).toEqual(["'off'", 'id', 'limits']);
  });

  test('may go if the changelog lists them as removed, and not if it only mentions them', () => {
    const changelog = [
      '## 3.0.0\nThe `id` is longer.',
      "### Removed\n- `options.limits`, and the mode `'off'`.\n#### Why\nThe id did it.",
      '### Fixed\n- `id`',
    ];
    expect(lost(smaller, changelog.join('\r\n\r\n'))).toEqual(['id']);
  });
});

test("today's package is faulted for just the documented names that are cut from it", () => {
  const [reports, codes] = [readReports('api'), codesIn('src')];
  const lost = () =>
    lostNames(documented, { api: new ApiNames(reports), codes, missingRoutes: [] }, '');
  const alreadyRemoved = lost();
  const cut = (entry, pattern) => {
    expect(reports[entry]).toMatch(pattern);
    reports[entry] = reports[entry].replace(pattern, '');
  };
  cut('nest-a2a', /^ +leaseMs\?: number;/m);
  cut('nest-a2a', /^ +sleep\(name.*/m);
  cut('nest-a2a/client', /^export (?=class RemoteAgent\b)/m);
  expect(codes.delete('TIMED_OUT')).toBe(true);
  // The docs showed neither of these.
  cut('nest-a2a', /^export (?=interface RunOptions\b)/m);
  cut('nest-a2a/client', /^ +questionId\?: string;/m);

  const problems = lost().filter((problem) => !alreadyRemoved.includes(problem));
  expect(named(problems).toSorted()).toEqual(['RemoteAgent', 'TIMED_OUT', 'leaseMs', 'sleep']);
});

describe('routes', () => {
  test('are read from the tables of the docs', () => {
    const table = '| `POST tasks/:id/answer`, `undo`; `DELETE tasks/:id` | Takes `{ data }` |';
    expect(routesIn('admin.md', table)).toEqual([
      ['POST', '/a2a-admin/tasks/:id/answer'],
      ['POST', '/a2a-admin/tasks/:id/undo'],
      ['DELETE', '/a2a-admin/tasks/:id'],
    ]);
  });

  test('are missed if the app does not serve them', async () => {
    const served: Name[] = [
      ['POST', '/a2a-admin/tasks/:id/retry'],
      ['GET', '/a2a-approvals/inbox'],
      ['POST', '/a2a/:agent/tasks/:id:cancel'],
      ['JSON-RPC', 'tasks/get'],
    ];
    const unserved: Name[] = [
      ['POST', '/a2a-admin/tasks/:id/redo'],
      ['GET', '/a2a-approvals/outbox'],
      ['POST', '/a2a/:agent/tasks/:id:pause'],
      ['JSON-RPC', 'PauseTask'],
    ];
    const missing = await missingRoutes([...served, ...unserved], freshStore());
    expect(missing).toEqual(unserved);

    const today = { api: undefined, codes: undefined, missingRoutes: missing };
    const changelog = '# Removed\n`POST /a2a-admin/tasks/:id/redo` and `PauseTask`';
    expect(named(lostNames([], today, changelog))).toEqual([unserved[1][1], unserved[2][1]]);
  });
});

describe('migrations', () => {
  const edited = (Migration) =>
    Object.defineProperty(
      class extends Migration {
        statements(schema) {
          return [...super.statements(schema), 'SELECT 1'];
        }
      },
      'name',
      { value: Migration.name },
    );

  test.each([0, 1, 2])('that were released may not be edited: number %i', (index) => {
    const migrations = MIGRATIONS.with(index, edited(MIGRATIONS[index]) as any);
    expect(changedMigrations(migrations)).toEqual([MIGRATIONS[index].name]);
  });

  test('may be added only after those that were released', () => {
    class Added {
      statements = () => ['SELECT 1'];
    }
    expect(changedMigrations([...MIGRATIONS, Added])).toEqual([]);
    expect(changedMigrations(MIGRATIONS.toSpliced(2, 0, Added as any))).toEqual([
      MIGRATIONS[2].name,
    ]);
  });
});
