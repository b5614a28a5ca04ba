import { origin, prefix } from './settings.js';
import { ADMIN_SCOPE, tokenFor } from './tokens.js';

/** What to try first. */
export async function welcome(): Promise<string> {
  return `
The demo is running at ${origin}

In another terminal, take a token and read the default agent's card:

  export A2A_TOKEN=${await tokenFor('traveller')}
  curl -s ${origin}/.well-known/agent-card.json -H 'A2A-Version: 1.0'

Stream a forecast:

  ${curl('weather/message:stream', 'What is the weather in Paris?')}

Ask for a flight. The task pauses for your approval, and waits even if you kill this server:

  PAUSED=$(${curl('booking/message:send', 'Book a flight to Paris')})
  echo "$PAUSED"
  TASK=$(echo "$PAUSED" | cut -d '"' -f 6)

Approve it:

  ${curl('booking/message:send', 'yes', `"taskId":"'$TASK'",`)}

To chat with the supervisor, type "Plan a trip to Rome" into:
node dist/src/cli/main.js chat ${origin}${prefix}/.well-known/travel/agent-card.json

Console: ${origin}${prefix}/a2a-admin/console
Admin token: ${await tokenFor('operator', ADMIN_SCOPE)}
`;
}

function curl(route: string, text: string, fields = ''): string {
  const ids = `"messageId":"'$(date +%s)'",${fields}`;
  return `curl -sN ${origin}${prefix}/a2a/${route} \\
    -H "Authorization: Bearer $A2A_TOKEN" -H 'A2A-Version: 1.0' -H 'Content-Type: application/json' \\
    -d '{"message":{${ids}"role":"ROLE_USER","parts":[{"text":"${text}"}]}}'`;
}
