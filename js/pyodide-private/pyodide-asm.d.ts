declare module "pyodide/pyodide.asm.mjs" {
  export default function createModule(settings: object): Promise<never>;
}
