import { open, run } from "./helpers.js";

self.onmessage = ({ data: { name, feeds } }) =>
  open(name)
    .then((model) => run(model, feeds))
    .then(postMessage, reportError);
