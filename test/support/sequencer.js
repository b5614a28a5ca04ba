import Sequencer from '@jest/test-sequencer';

/** Starts the slow suites first, so that no long one is left to run alone at the end. */
export default class extends Sequencer {
  async sort(tests) {
    const isSlow = ({ path }) => Number(path.includes('.slow.'));
    return (await super.sort(tests)).toSorted((a, b) => isSlow(b) - isSlow(a));
  }
}
