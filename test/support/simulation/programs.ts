import type { Random } from './random.js';

export const HOUR = 3600_000;

/**
 * A skill as data. Each node has a `name` of its own, and some have `parts`. Inside a loop the skill
 * gives only the `key`, which the rounds share. An `effect` is what a step does, whatever its name.
 */
export type Program = { is: string; name: string; parts?: Program[]; [option: string]: any };

const LEAVES =
  'step step step transaction sleep signal signal message take question progress patched child';
const GROUPS =
  'sequence sequence all plainRace any pool race race catch nest nest loop timed detached either';

/** Where a node is: inside a step or a round, and among branches whose order decides the path. */
interface Place {
  mayUndo: boolean;
  mayAwaitOwn: boolean;
}

/**
 * A program of about `size` calls. One in four throws at its end, so that its undos run. With
 * `awaitsOwn` it also awaits work that is not `run`'s, which takes another time in each run.
 */
export function generate(random: Random, size: number, awaitsOwn = false): Program {
  let count = 0;

  function leaf(name: string, place: Place): Program {
    const is = random.pick(LEAVES.split(' '));
    const expiresInMs = random.pick([undefined, undefined, 0, 20, HOUR]);
    switch (is) {
      case 'step':
      case 'transaction':
        return { is, name, ...stepOptions(name, place), isIgnored: random.oneIn(8) };
      case 'sleep':
        return { is, name, ms: random.pick([0, 3, 20, 1500, HOUR]) };
      case 'signal':
        return { is, name, topic: random.pick(['a', 'b']), expiresInMs, isPicky: random.oneIn(4) };
      case 'message':
        return { is, name, expiresInMs };
      case 'question':
        return { is, name, expiresInMs, isPicky: random.oneIn(4), prompt: name, payload: 100 };
      case 'patched':
        return { is, name, patch: random.pick(['p', 'q']) };
      case 'child':
        return { is, name, agent: random.pick(['worker', 'asker', 'failer']), effect: name };
      default:
        return { is, name };
    }
  }

  function stepOptions(effect: string, { mayUndo }: Place) {
    return {
      effect,
      failures: random.pick([0, 0, 0, 0, 0, 1, 1, 9]),
      retries: random.below(3),
      backoffMs: random.pick([0, 20, HOUR]),
      timeoutMs: random.pick([undefined, undefined, undefined, undefined, 25, HOUR]),
      hasUndo: mayUndo && random.oneIn(3),
    };
  }

  function group(is: string, name: string, calls: number, place: Place): Program {
    const inner = { ...place, mayUndo: false };
    switch (is) {
      case 'catch':
      case 'detached':
        return { is, name, parts: [node(calls, place)] };
      case 'nest':
        return { is, name, ...stepOptions(name, place), parts: [node(calls, inner)] };
      case 'timed':
        return { is, name, ms: random.pick([5, 20, HOUR]), parts: [node(calls, place)] };
      case 'loop': {
        const body = node(Math.ceil(calls / 2), inner);
        const rounds = Array.from({ length: 2 + random.below(2) }, (_, n) => `${name}#${n + 1}/`);
        return { is, name, parts: rounds.map((prefix) => prefixed(body, prefix)) };
      }
      case 'either': {
        const one = node(calls, place);
        return { is, name, isFirst: true, parts: [one, prefixed(one, 'other ', true)] };
      }
    }
    const length = Math.min(calls, is === 'pool' ? 4 : 2 + random.below(2));
    const shares = Array.from({ length }, () => 1);
    for (let left = calls - length; left > 0; left--) shares[random.below(length)]++;
    const goesByOrder = ['plainRace', 'any', 'pool'].includes(is);
    const among = { ...place, mayAwaitOwn: place.mayAwaitOwn && !goesByOrder };
    return { is, name, parts: shares.map((share) => node(share, among)) };
  }

  function node(calls: number, place: Place): Program {
    const name = `n${count++}`;
    if (place.mayAwaitOwn && random.oneIn(5)) {
      return { is: 'lookUp', name, parts: [node(calls, place)] };
    }
    if (calls <= 1 && !random.oneIn(4)) return leaf(name, place);
    const kinds = calls <= 1 ? ['catch', 'nest', 'timed', 'detached'] : GROUPS.split(' ');
    return group(random.pick(kinds), name, calls, place);
  }

  const top = { mayUndo: true, mayAwaitOwn: awaitsOwn };
  // The wait at the end makes a replay go over all that came before it.
  const parts: Program[] = [
    random.oneIn(4) ? node(size, top) : { is: 'catch', name: 'top', parts: [node(size, top)] },
    node(1, top),
    { is: 'sleep', name: 'rest', ms: HOUR },
  ];
  if (random.oneIn(4)) parts.push({ is: 'throw', name: 'end' });
  return { is: 'sequence', name: 'skill', parts };
}

/** A copy under other names. A round gives its calls the same keys, and effects of their own. */
function prefixed(node: Program, prefix: string, isSameWork = false): Program {
  const { name, key = name, effect, parts } = node;
  // What a loop inside it adds to the names comes after the loop's own.
  return {
    ...node,
    name: isSameWork ? name.replaceAll(/n\d+/g, (one) => prefix + one) : prefix + name,
    key: isSameWork ? prefix + key : key,
    effect: effect && (isSameWork ? effect : prefix + effect),
    parts: parts?.map((part) => prefixed(part, prefix, isSameWork)),
  };
}

/** Each node, with the nodes around it, outermost first. */
export function* walk(node: Program, around: Program[] = []): Generator<[Program, Program[]]> {
  yield [node, around];
  for (const part of node.parts ?? []) yield* walk(part, [...around, node]);
}

export function print(node: Program, indent = ''): string {
  const { is, name, parts, key: _key, effect: _effect, ...options } = node;
  const set = Object.entries(options).filter(
    ([key, value]) => value || (value === 0 && key === 'expiresInMs'),
  );
  const line = [indent + is, name, ...set.map((pair) => pair.join('='))].join(' ');
  return [line, ...(parts ?? []).map((part) => print(part, `${indent}  `))].join('\n');
}
