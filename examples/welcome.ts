import { origin, prefix } from './settings.js';
import { ADMIN_SCOPE, MANAGER_SCOPE, tokenFor } from './tokens.js';

const HEADERS = `-H "Authorization: Bearer $A2A_TOKEN" -H 'A2A-Version: 1.0'`;

/** What to try first. */
export async function welcome(): Promise<string> {
  const token = await tokenFor('traveller');
  const adminToken = await tokenFor('operator', ADMIN_SCOPE);
  const mcpServer = {
    type: 'http',
    url: `${origin}${prefix}/mcp`,
    headers: { Authorization: `Bearer ${token}` },
  };
  return `
The demo is running at ${origin}

Chat with the assistant: ${origin}${prefix}/chat#token=${token}

In another terminal, take a token and read the default agent's card:

  export A2A_TOKEN=${token}
  curl -s ${origin}/.well-known/agent-card.json -H 'A2A-Version: 1.0'

Stream a forecast:

  ${curl('weather/message:stream', text('What is the weather in Paris?'))}

Ask for a flight. The task pauses for your approval, and waits even if you kill this server:

  PAUSED=$(${curl('booking/message:send', text('Book a flight to Paris'))})
  echo "$PAUSED"
  TASK=$(echo "$PAUSED" | cut -d '"' -f 6)

Approve it:

  ${curl('booking/message:send', text('yes'), `"taskId":"'$TASK'",`)}

Have an invoice paid. The task sleeps until its due date, five seconds from now, and then waits for
the bank. You can kill this server during either wait:

  DUE=$(node -p 'new Date(Date.now() + 5000).toJSON()')
  INVOICE=$(${invoice('R-1', 900)} | cut -d '"' -f 6)

Call back as the bank would, and watch the task to its end:

  curl -s ${origin}${prefix}/bank/settled -d "reference=$INVOICE&transfer=T-1"
  curl -sN ${origin}${prefix}/a2a/invoice/tasks/$INVOICE:subscribe ${HEADERS} -H 'Last-Event-ID: 1'

A large invoice needs two managers, who may agree on a lower amount. If one declines, its entry in
the ledger is undone:

  ${invoice('R-2', 25_000)}

Approvals: ${origin}${prefix}/a2a-approvals/inbox
First manager's token: ${await tokenFor('manager-1', MANAGER_SCOPE)}
Second manager's token: ${await tokenFor('manager-2', MANAGER_SCOPE)}

To chat with the supervisor, type "Plan a trip to Rome" into:
node dist/src/cli/main.js chat ${origin}${prefix}/.well-known/travel/agent-card.json

MCP: ${origin}${prefix}/mcp
To use the agents as an editor's tools, put this in its MCP settings:
${JSON.stringify({ mcpServers: { 'nest-a2a-demo': mcpServer } })}

Console: ${origin}${prefix}/a2a-admin/console
Admin token: ${adminToken}

Last, an incident. Break the refund letter's template, and ask for two refunds. Each is paid, and is
then blocked and not undone:

  ${template('We have refunded {ordre}.')}
  for ORDER in O-1 O-2; do ${curl('refund/message:send', text("'$ORDER'"))}; done

See them as one group, here or in the console. Then mend the template, and retry the group:

  export ADMIN_TOKEN=${adminToken}
  ${admin('failures')}
  ${template('We have refunded {order}.')}
  ${admin('tasks/retry')} -H 'Content-Type: application/json' -d '{"agent":"refund"}'
`;
}

function text(words: string): string {
  return JSON.stringify({ text: words });
}

function template(words: string): string {
  return `curl -s ${origin}${prefix}/letters/template -d 'text=${words}'`;
}

function admin(route: string): string {
  return `curl -s ${origin}${prefix}/a2a-admin/${route} -H "Authorization: Bearer $ADMIN_TOKEN"`;
}

function invoice(number: string, amount: number): string {
  const data = `{"number":"${number}","supplier":"Acme","amount":${amount},"due":"'$DUE'"}`;
  return curl(
    'invoice/message:send',
    `{"data":${data}}`,
    '',
    '"configuration":{"returnImmediately":true},',
  );
}

function curl(route: string, part: string, fields = '', request = ''): string {
  const ids = `"messageId":"'$(date +%s)'",${fields}`;
  return `curl -sN ${origin}${prefix}/a2a/${route} \\
    ${HEADERS} -H 'Content-Type: application/json' \\
    -d '{${request}"message":{${ids}"role":"ROLE_USER","parts":[${part}]}}'`;
}
