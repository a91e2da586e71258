/** The modules of web/python by path, which the build puts in. */
declare const PYTHON_FILES: Record<string, string>;

declare module "*.css";
