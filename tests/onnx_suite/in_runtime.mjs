// Runs the cases in the current folder with dist/, and writes their results there.
import { readFileSync, writeFileSync } from "node:fs";
import { load } from "../../dist/index.js";

const files = {
  "sessions.py": readFileSync(new URL("sessions.py", import.meta.url)),
  "cases.pickle": readFileSync("cases.pickle"),
};
const sessions = await (await load({ files })).import("sessions");
writeFileSync("results.pickle", new Uint8Array(sessions.run_all()));
