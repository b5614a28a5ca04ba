import { readFileSync } from 'node:fs';

// CPU times from Linux's /proc. Elsewhere they are all 0.

const TICK_MS = 10;

function read(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

export function cpuMsOf(pids: (number | string)[]): number {
  const nanoseconds = pids.map((pid) => Number(read(`${pid}/schedstat`).split(' ')[0]));
  return nanoseconds.reduce((sum, one) => sum + one, 0) / 1e6;
}

/** Of a process and all its threads, past and present. */
export function threadsCpuMs(pid: number): number {
  const [user = 0, system = 0] = read(`${pid}/stat`).split(' ').slice(13, 15).map(Number);
  return (user + system) * TICK_MS;
}

/** Of the server and all its processes, past and present. */
export function postgresCpuMs(pid: number): number {
  const children = read(`${pid}/task/${pid}/children`).split(' ').filter(Boolean);
  const [user = 0, system = 0] = read(`${pid}/stat`).split(' ').slice(15, 17).map(Number);
  return cpuMsOf([pid, ...children]) + (user + system) * TICK_MS;
}
