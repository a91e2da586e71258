/** Where models are translated and run. */
export interface HostOptions {
  /** The URL of the folder that holds the files of `dist/`, as for `load`. */
  assets?: string | URL;
  /** With false, no translation or snapshot is read from or stored in the browser's storage. */
  cache?: boolean;
  /** A Pyodide that the page already has, to translate on, as for `load`. */
  pyodide?: object;
  /** With true, models are translated and run in workers, and the page's thread stays free. */
  worker?: boolean;
  /** The page's own onnxruntime-web module, to use in place of the one in `dist/`. */
  ort?: object;
  /** For the sessions of `ort`, such as `["webgpu"]`. By default `["cpu"]`. */
  executionProviders?: readonly (string | object)[];
}
