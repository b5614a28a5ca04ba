// Jest compiles every module anew for each suite, which is most of what a short suite costs. This
// keeps V8's compiled code in the worker, for the next suite.
import vm from 'node:vm';

/** Such a module calls back into the suite that loaded it, so its code cannot serve another. */
const CALLS_BACK = /\bimport\s*[(.]/;

const compiled = new Map();
const { SourceTextModule, compileFunction } = vm;

function codeFor(file, source) {
  const kept = compiled.get(file);
  return kept?.source === source ? kept.code : undefined;
}

vm.SourceTextModule = class extends SourceTextModule {
  constructor(source, options) {
    const cachedData = codeFor(options.identifier, source);
    super(source, { ...options, cachedData });
    if (cachedData || CALLS_BACK.test(source)) return;
    compiled.set(options.identifier, { source, code: this.createCachedData() });
  }
};

vm.compileFunction = (source, parameters, options = {}) => {
  const file = `${options.filename}(${String(parameters)})`;
  const cachedData = codeFor(file, source);
  const produceCachedData = !cachedData && !CALLS_BACK.test(source);
  const made = compileFunction(source, parameters, { ...options, cachedData, produceCachedData });
  if (produceCachedData) compiled.set(file, { source, code: made.cachedData });
  return made;
};
