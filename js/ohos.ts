import * as mindSporeLite from "./ohos/namespace.js";

export type { HostOptions } from "./models/types.js";
export type { Loader } from "./ohos/loaders.js";
export { configure, type Settings } from "./ohos/settings.js";
export type { TrainLoader } from "./ohos/training.js";
export type { Callback, DataSource, DeviceTensor, ModelTensor, Training } from "./ohos/types.js";
export { mindSporeLite, mindSporeLite as default };
