import { spawn } from "mstensor/worker";
import { edges, run } from "./job.js";

globalThis.run = async (task) => {
  const inWorker = spawn().then((worker) => edges(worker, task));
  return { ...(await run(task)), spawn: await inWorker };
};
