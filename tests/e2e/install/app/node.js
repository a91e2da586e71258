import { json } from "node:stream/consumers";
import { run } from "./job.js";

console.log(JSON.stringify(await run(await json(process.stdin))));
