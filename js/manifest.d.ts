// Written by scripts/build.mjs. Each URL is spelt out, so that bundlers copy its file.

declare module "mstensor:worker-file" {
  const files: import("./assets/locate.js").Manifest<"worker">;
  /** Changes with any file of the runtime. */
  export const buildId: string;
  export default files;
}

declare module "mstensor:runtime-files" {
  const files: import("./assets/locate.js").Manifest<import("./assets/locate.js").RuntimeFile>;
  export default files;
}
