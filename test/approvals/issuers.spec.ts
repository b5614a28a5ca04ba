import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Admin } from '../admin/support/admin.js';
import { script, startScripts } from '../support/scripts.js';
import { jwtAuth, tokenFor } from '../support/tokens.js';
import { questionOf, statusText } from '../support/wire.js';

const CUSTOMERS = jwtAuth.jwt.issuer;
const STAFF = 'https://staff.test/';
const [OLD_CUSTOMERS, OLD_STAFF] = ['customers.old', 'staff.old'];
const YES = { approved: true };
const keys = [
  { key: 'key-of-17', id: '17' },
  { key: 'key-of-robot', id: 'robot' },
];
const auth = {
  jwt: {
    ...jwtAuth.jwt,
    issuer: [CUSTOMERS, STAFF],
    issuerAliases: { [OLD_CUSTOMERS]: CUSTOMERS, [OLD_STAFF]: STAFF },
  },
  apiKey: { keys },
};

let app;
beforeAll(async () => void (app = await startScripts({ options: { approvals: true, auth } })));
afterAll(() => app.close());

const bearer = async (id, iss, scopes = []) => ({
  Authorization: `Bearer ${await tokenFor(id, scopes, { iss })}`,
});
const keyOf = (id) => ({ 'X-API-Key': `key-of-${id}` });
const request = (headers, method, path, body?, { url } = app) =>
  new Admin(`${url}/a2a-approvals`).request(method, path, body, headers);
const vote = (headers, id) => request(headers, 'POST', id, YES);
const asking = (options) => script((run) => run.approval('ok', { prompt: 'Pay?', ...options }));
const idOf = (task) => questionOf(task).approvalId;
const open = async (options, requester = app.caller) => idOf(await requester.send(asking(options)));

/** Which of those with the id 17 find the approval, both in their list and by its id. */
async function whoSees(id, scopes = []) {
  const people = {
    customer: await bearer('17', CUSTOMERS, scopes),
    'customer by alias': await bearer('17', OLD_CUSTOMERS, scopes),
    staff: await bearer('17', STAFF, scopes),
    key: keyOf('17'),
  };
  const seeing = [];
  for (const [name, headers] of Object.entries(people)) {
    const { items } = (await request(headers, 'GET', '')).body;
    const { status } = await request(headers, 'GET', id);
    expect(status).toBe(items.some((item) => item.id === id) ? 200 : 404);
    if (status === 200) seeing.push(name);
  }
  return seeing;
}

test("an id is of the requester's issuer", async () => {
  const id = await open({ approvers: { ids: ['17'] } });
  expect(await whoSees(id)).toEqual(['customer', 'customer by alias']);
  expect((await vote(await bearer('17', STAFF), id)).status).toBe(404);
  expect((await vote(keyOf('17'), id)).status).toBe(404);
  expect((await vote(await bearer('17', OLD_CUSTOMERS), id)).body.state).toBe('approved');
});

test.each([STAFF, OLD_STAFF, ' HTTPS://staff.test'])('or of the issuer %s', async (issuer) => {
  expect(await whoSees(await open({ approvers: { ids: [17], issuer } }))).toEqual(['staff']);
});

test('a scope counts at any issuer, unless one is named', async () => {
  const scopes = ['approve'];
  expect(await whoSees(await open({ approvers: { scopes } }), scopes)).toHaveLength(3);
  const named = await open({ approvers: { scopes, issuer: STAFF } });
  expect(await whoSees(named, scopes)).toEqual(['staff']);
});

test('an escalation has its own issuer, and each namesake has one vote', async () => {
  const escalate = { afterMs: 0, approvers: { ids: ['17'] } };
  const approvers = { ids: ['17'], issuer: STAFF };
  const id = await open({ approvers, escalate, count: 2 });
  expect(await whoSees(id)).toEqual(['customer', 'customer by alias', 'staff']);
  for (const iss of [STAFF, OLD_STAFF]) {
    expect((await vote(await bearer('17', iss), id)).body.votes).toHaveLength(1);
  }
  expect((await vote(await bearer('17', CUSTOMERS), id)).body.state).toBe('approved');
});

test("the requester's namesake at another issuer is someone else", async () => {
  const id = await open({ approvers: { ids: ['caller'], issuer: STAFF } });
  expect((await vote(await bearer('caller', CUSTOMERS), id)).status).toBe(404);
  expect((await vote(await bearer('caller', STAFF), id)).body.state).toBe('approved');
});

test('a vote in code is of the issuer that it gives, or else of the one that is meant', async () => {
  const id = await open({ approvers: { ids: ['17', '18'] }, count: 2 });
  const inCode = (by) => app.tasks.vote(id, { ...YES, by });
  await expect(inCode({ id: '17', claims: { iss: STAFF } })).rejects.toMatchObject({ status: 404 });
  await inCode({ id: '17' });
  expect((await vote(await bearer('17', CUSTOMERS), id)).body.votes).toHaveLength(1);
  expect((await inCode({ id: '18', claims: { iss: OLD_CUSTOMERS } })).state).toBe('approved');
});

test('a requester with an API key names other keys, or an issuer', async () => {
  const robot = app.agent('script', { headers: keyOf('robot') });
  expect(await whoSees(await open({ approvers: { ids: ['17'] } }, robot))).toEqual(['key']);
  const named = await open({ approvers: { ids: ['17'], issuer: STAFF } }, robot);
  expect(await whoSees(named)).toEqual(['staff']);
  expect(statusText(await robot.send(asking({ approvers: { ids: ['maria'] } })))).toMatch(
    'the requester has no issuer, and the app has several. Set approvers.issuer',
  );
});

test.each([
  [
    { approvers: { ids: ['17'], issuer: 'https://staf.test' } },
    'approvers.issuer is not one of auth.jwt.issuer',
  ],
  [
    {
      approvers: { ids: ['17'] },
      escalate: { afterMs: 1e6, approvers: { scopes: ['a'], issuer: 'staff' } },
    },
    'escalate.approvers.issuer is not one of auth.jwt.issuer',
  ],
  [{ approvers: { ids: ['17'], issuer: ' ' } }, 'approvers.issuer must be a non-empty string'],
  [{ approvers: { ids: ['caller'], issuer: OLD_CUSTOMERS } }, 'names 0 other than the requester'],
  [
    {
      approvers: { ids: ['17'] },
      escalate: { afterMs: 0, approvers: { ids: ['17'], issuer: OLD_CUSTOMERS } },
      count: 2,
    },
    'needs 2 to say yes, and names 1',
  ],
])('%j is refused', async (options, problem) => {
  const task = await app.caller.send(asking(options));
  expect((await app.admin.get(`tasks/${task.id}`)).error.message).toMatch(problem);
});

/** An open approval for `17` and `caller`, with its policy as release 2 stored it. */
async function storedByRelease2(requester) {
  const ids = ['17', 'caller'];
  const id = await open({ approvers: { ids } });
  const audiences = [{ scopes: [], ids, afterMs: 0 }];
  const policy = JSON.stringify({ requester, allowRequester: false, count: 1, audiences });
  await app.sql('UPDATE $schema.approval SET policy = $2 WHERE id = $1', [id, policy]);
  return id;
}

test("release 2's approval from a requester of no issuer is not any issuer's to decide", async () => {
  const id = await storedByRelease2({ id: 'app' });
  expect(await whoSees(id)).toEqual(['key']);
  expect((await app.tasks.vote(id, { ...YES, by: { id: '17' } })).state).toBe('approved');
});

test("release 2's approval is of its requester's issuer, also if that is now an alias", async () => {
  const id = await storedByRelease2({ id: 'caller', issuer: OLD_CUSTOMERS });
  expect(await whoSees(id)).toEqual(['customer', 'customer by alias']);
  expect((await vote(await bearer('caller', CUSTOMERS), id)).status).toBe(404);
  expect((await vote(await bearer('17', CUSTOMERS), id)).body.state).toBe('approved');
});

test("with the app's own verify, the issuers that it gives tell namesakes apart", async () => {
  const verify = (token) => ({ id: token.split('@')[0], claims: { iss: token.split('@')[1] } });
  const other = await startScripts({ options: { approvals: true, auth: { verify } } });
  try {
    const ann = other.agent('script', { token: 'ann@a' });
    const id = await open({ approvers: { ids: ['17'] } }, ann);
    const voteAs = (token) => request({ Authorization: `Bearer ${token}` }, 'POST', id, YES, other);
    expect([(await voteAs('17@b')).status, (await voteAs('17@a')).status]).toEqual([404, 200]);
  } finally {
    await other.close();
  }
});
