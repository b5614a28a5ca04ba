import { describe } from '@jest/globals';
import { describeOnPostgres } from '../../support/database.js';
import { describeCases } from './cases.js';
import { describeHistory } from './history.js';
import { describeProperty } from './property.js';
import { useWorld } from './world.js';

export function describeChat(sdk) {
  describeOnPostgres(`a chat on ai ${sdk.version}`, () => {
    const world = useWorld(sdk);
    describe('case by case', () => describeCases(world, sdk));
    describeProperty(world, sdk);
    if (sdk.version === 7) describeHistory(world);
  });
}
