import { expect, test } from '@jest/globals';
import { Admin, idsOf } from '../admin/support/admin.js';
import { useRig } from '../support/rig.js';
import { tokenFor } from '../support/tokens.js';
import { questionOf } from '../support/wire.js';

const rig = useRig();

test('an approver is told who they are, and lists and counts what lacks their vote apart', async () => {
  const ask = async (ids) => {
    const options = { prompt: 'Pay?', approvers: { ids }, count: 2 };
    return questionOf(await rig.send((run) => run.approval('sign-off', options))).approvalId;
  };
  const ids = [];
  for (let count = 0; count < 3; count++) ids.push(await ask(['maria', 'pete']));
  await ask(['joe', 'pete']);
  await rig.tasks.vote(ids[2], { approved: true, by: { id: 'MARIA' } });
  await rig.tasks.vote(ids[1], { approved: true, by: { id: 'pete' } });

  const maria = new Admin(rig.url, await tokenFor('maria', [], { email: 'maria@example.com' }));
  const me = await maria.get('a2a-approvals/me');
  expect(me).toEqual({ id: 'maria', name: 'maria@example.com', toVote: 2, voted: 1 });
  expect(idsOf(await maria.all('a2a-approvals?voted=false&limit=1'))).toEqual([ids[1], ids[0]]);
  expect(idsOf(await maria.all('a2a-approvals?voted=true'))).toEqual([ids[2]]);
  expect((await maria.request('GET', 'a2a-approvals?voted=maybe')).status).toBe(400);
});
