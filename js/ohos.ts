import * as mindSporeLite from "./ohos/namespace.js";

export { configure, type Settings } from "./ohos/settings.js";
export { mindSporeLite, mindSporeLite as default };
