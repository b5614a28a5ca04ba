import type { Lab } from '../lab.js';
import { compare } from '../measure.js';
import { printComparison } from '../report.js';
import { CONNECTIONS, echo } from './requests.js';
import { threeSteps } from './workflows.js';

/** Our server beside bare Nest, which makes only the writes that the work needs. */
export async function floors(lab: Lab): Promise<void> {
  const targets = [await lab.ours(), ...(await lab.earlier('workflows')), await lab.floor()];
  const works = { 'Blocking send': echo, 'A task of three steps': threeSteps };
  for (const [title, work] of Object.entries(works)) {
    const results = await compare(lab, targets, CONNECTIONS, work);
    printComparison(`${title}, ${CONNECTIONS} connections`, results);
  }
}
