import vm from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';
import './code-cache.js';

/**
 * Jest's Node environment, with an ordinary global object. In Jest's own, each read of a global such
 * as `Object` or `Promise` goes through a hook in C++ and then a proxy, which no compiler can optimise.
 */
export default class extends TestEnvironment {
  constructor(...args) {
    const { createContext, constants } = vm;
    // The parent makes its context as it is constructed, and has no option for how.
    vm.createContext = () => createContext(constants.DONT_CONTEXTIFY);
    try {
      super(...args);
    } finally {
      vm.createContext = createContext;
    }
  }
}
