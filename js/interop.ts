export { fromOrt, toOrt } from "./interop/ort.js";
export { fromTfjs, toTfjs } from "./interop/tfjs.js";
