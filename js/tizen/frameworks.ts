import { checkEnum } from "./webidl.js";

const FRAMEWORKS = [
  "ANY",
  "ARM_NN",
  "CUSTOM_FILTER",
  "EDGE_TPU",
  "MVNC",
  "NNFW",
  "NNTR_INF",
  "OPEN_VINO",
  "PYTORCH",
  "SNAP",
  "SNPE",
  "TENSORFLOW",
  "TENSORFLOW_LITE",
  "TRIX_ENGINE",
  "VD_AIFW",
  "VIVANTE",
] as const;
const HARDWARE = [
  "ANY",
  "AUTO",
  "CPU",
  "CPU_NEON",
  "CPU_SIMD",
  "GPU",
  "NPU",
  "NPU_EDGE_TPU",
  "NPU_MOVIDIUS",
  "NPU_SLSI",
  "NPU_SR",
  "NPU_VIVANTE",
] as const;

/** A neural network framework that Tizen knows. */
export type NNFWType = (typeof FRAMEWORKS)[number];
/** A kind of processor that Tizen knows. */
export type HWType = (typeof HARDWARE)[number];

/** Without `single` and `pipeline`, no framework can run a model. */
export function checkNNFWAvailability(nnfw: NNFWType, hw: HWType): boolean {
  checkEnum(nnfw, FRAMEWORKS, "a framework");
  checkEnum(hw, HARDWARE, "hardware");
  return false;
}
