import { expect, test } from '@jest/globals';
import { describeOnPostgres } from '../support/database.js';
import { tokenFor } from '../support/tokens.js';
import { Admin, startDesk } from './support/admin.js';

describeOnPostgres('GET me', () => {
  test("gives the token's name, and says that nobody can act on a read-only replica", async () => {
    const desk = await startDesk();
    const copy = await startDesk({ options: { ...desk.options, readOnly: true } });
    try {
      const token = await tokenFor('17', ['a2a:admin'], { name: ' ', preferred_username: 'olga' });
      const [own, copied] = [desk, copy].map(({ admin }) => new Admin(admin.url, token));
      expect(await own.get('me')).toEqual({ id: '17', name: 'olga', canAct: true });
      expect(await copied.get('me')).toMatchObject({ canAct: false, readOnly: true });
    } finally {
      await Promise.all([copy.close(), desk.close()]);
    }
  });
});
