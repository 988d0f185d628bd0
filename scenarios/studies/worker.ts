/** What a worker thread loads: an export for each job. */
import { helping } from "./pool.js";
import { sweepJob } from "./sweep.js";
import { uncertaintyJob } from "./uncertainty.js";

export const sweep = helping(sweepJob);
export const uncertainty = helping(uncertaintyJob);
