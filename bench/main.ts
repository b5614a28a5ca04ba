import { availableParallelism, cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';
import { Lab } from './lab.js';
import { against } from './scenarios/against.js';
import { check } from './scenarios/check.js';
import { encryptedReply, encryptedSend } from './scenarios/encryption.js';
import { events } from './scenarios/events.js';
import { floors, parts } from './scenarios/floors.js';
import { children, largeFile, streamedText, turns } from './scenarios/growth.js';
import { loops } from './scenarios/loops.js';
import { mcp } from './scenarios/mcp.js';
import { openStreams, stalledReaders } from './scenarios/memory.js';
import { migration } from './scenarios/migration.js';
import { parked } from './scenarios/parked.js';
import { aroundRun, get, pause, send } from './scenarios/requests.js';
import { scale } from './scenarios/scale.js';
import { replicas, stream } from './scenarios/streams.js';
import { claim, sleepers, timers } from './scenarios/waiting.js';
import { steps, transaction, signal, fanOut } from './scenarios/workflows.js';

const SCENARIOS: Record<string, (lab: Lab) => Promise<void>> = {
  floors,
  parts,
  send,
  'around-run': aroundRun,
  'encrypted-send': encryptedSend,
  'encrypted-reply': encryptedReply,
  mcp,
  events,
  get,
  pause,
  steps,
  transaction,
  signal,
  'fan-out': fanOut,
  against,
  children,
  turns,
  loops,
  'streamed-text': streamedText,
  'large-file': largeFile,
  timers,
  stream,
  replicas,
  'open-streams': openStreams,
  'stalled-readers': stalledReaders,
  claim,
  sleepers,
  parked,
  check,
  scale,
  migration,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: 'string', default: '7' },
    seconds: { type: 'string', default: '1.5' },
    against: { type: 'string' },
  },
});
const settings = {
  rounds: Number(values.rounds),
  seconds: Number(values.seconds),
  against: values.against,
};
const names = positionals.length > 0 ? positionals : Object.keys(SCENARIOS);
if (!(settings.rounds >= 1 && settings.seconds > 0 && names.every((name) => name in SCENARIOS))) {
  console.error(
    `Usage: npm run bench -- [--rounds 7] [--seconds 1.5] [--against COMMIT] [${Object.keys(SCENARIOS).join('] [')}]`,
  );
  process.exit(1);
}

const lab = await Lab.open(settings);
try {
  const { rows } = await lab.sql.query<{ text: string }>(
    `SELECT format('Postgres %s, fsync %s, synchronous_commit %s', current_setting('server_version'),
       current_setting('fsync'), current_setting('synchronous_commit')) AS text`,
  );
  console.log(`Node ${process.versions.node}; ${rows[0]?.text}.`);
  console.log(
    `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB.`,
  );
  console.log(`Medians of ${settings.rounds} alternating rounds of ${settings.seconds} s.`);
  for (const name of names) {
    await SCENARIOS[name]?.(lab);
    await lab.stopServers();
  }
} finally {
  await lab.close();
}
