export { fromOrt, type OrtModule, type OrtTensorLike, toOrt } from "./interop/ort.js";
export { fromTfjs, type TfjsModule, type TfjsTensorLike, toTfjs } from "./interop/tfjs.js";
