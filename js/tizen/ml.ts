import { sessionOf } from "../runtime/methods.js";
import type { Runtime } from "../runtime/types.js";
import { checkNNFWAvailability } from "./frameworks.js";
import { Info } from "./info.js";
import type { ML } from "./types.js";

/**
 * An object to use in place of `tizen.ml`, whose tensors live in `runtime`.
 *
 * @example
 * const info = new (createML(await load()).TensorsInfo)();
 * info.addTensorInfo("grid", "UINT8", [3, 3]);
 */
export function createML(runtime: Runtime): ML {
  const session = sessionOf(runtime);
  if (session.channel.remote) {
    throw new TypeError(
      "createML: expected a runtime from load(), got one from spawn(); Tizen's calls cannot wait",
    );
  }
  class TensorsInfo extends Info {
    constructor() {
      super(session);
    }
  }
  return Object.freeze({ TensorsInfo, checkNNFWAvailability });
}
