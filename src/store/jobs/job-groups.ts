import type { GroupOptions, Job } from 'pg-boss';
import { derivedId } from '../../lib/ids.js';

// A job may belong to a group, such as a receiver's origin, and to a subgroup of it, such as one URL.
// Each has a share of a worker's slots, so jobs that hang never take them all.
//
// pg-boss gives a job one group, and a fetch skips the groups that it is given by name. So a job
// starts under its subgroup's name. If it is fetched while its whole group is full, it is put back
// under the group's name, where the next fetch skips it, and the other way round.

const MAX_PER_SUBGROUP = 32;
const MAX_PER_GROUP = 256;

/** `group` or `group/subgroup`. The names are hashed, since a URL may hold a key. */
export function groupPath(...names: [group: string, subgroup?: string]): string {
  return names.map((name) => derivedId(name)).join('/');
}

/** A job's own path. One that was put back under its group's name keeps the path in `groupTier`. */
function pathOf({ groupId, groupTier }: Job<unknown>): string | undefined {
  return groupTier ?? groupId ?? undefined;
}

/** What the next fetch may take. */
export class FetchAllowance {
  /** The groups and subgroups that have used up their share. */
  readonly full: string[] = [];
  /** All the jobs of one fetch may belong to the same group, so it takes no more than this. */
  readonly maxJobs: number;

  /** A group may have a quarter as many jobs in progress as there are free slots. */
  constructor(inProgress: Job<unknown>[], freeSlots: number) {
    const paths = inProgress.flatMap((job) => pathOf(job) ?? []);
    for (const [subgroup, count] of countsOf(paths.filter((path) => path !== groupOf(path)))) {
      if (count >= MAX_PER_SUBGROUP) this.full.push(subgroup);
    }
    this.maxJobs = freeSlots;
    for (const [group, count] of countsOf(paths.map(groupOf))) {
      if (count >= Math.min(MAX_PER_GROUP, freeSlots / 4)) this.full.push(group);
      else this.maxJobs = Math.min(this.maxJobs, MAX_PER_GROUP - count);
    }
  }

  /** The group under which a fetched job must be put back, if there is no room for it. */
  groupToWaitIn(job: Job<unknown>): GroupOptions | undefined {
    const path = pathOf(job);
    const id = path && [groupOf(path), path].find((name) => this.full.includes(name));
    return id ? { id, tier: path } : undefined;
  }
}

function groupOf(path: string): string {
  return path.split('/', 1).join();
}

function countsOf(names: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}
