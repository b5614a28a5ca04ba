import type { Lab } from '../lab.js';
import { compare } from '../measure.js';
import { printComparison } from '../report.js';
import { CONNECTIONS, echo, pauseAndResume } from './requests.js';
import { compareTransactions, threeSteps } from './workflows.js';

/** Our server and that of `--against` alone. Their turns come closer together, so a smaller difference shows. */
export async function against(lab: Lab): Promise<void> {
  const [earlier] = await lab.earlier('workflows');
  if (!earlier) return;
  const targets = [await lab.ours(), earlier];
  const works = {
    'Blocking send': () => compare(lab, targets, CONNECTIONS, echo),
    'A task of three steps': () => compare(lab, targets, CONNECTIONS, threeSteps),
    'A task of one transaction step': () => compareTransactions(lab, targets),
    'Pause and resume': () => compare(lab, targets, CONNECTIONS, pauseAndResume),
  };
  for (const [title, measure] of Object.entries(works)) {
    printComparison(`${title}, ${CONNECTIONS} connections`, await measure());
  }
}
