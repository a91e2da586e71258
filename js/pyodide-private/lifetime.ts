import type { EmscriptenModule } from "./types.js";

/**
 * Pyodide's listeners on the page would keep its heap for ever. The build has it make them through
 * these members of its module instead, so that aborting `module.lifetime` ends them.
 */
export function giveLifetime(module: EmscriptenModule): void {
  module.lifetime = new AbortController();
  const { signal } = module.lifetime;
  module.listenForMessages = (listener, capture) => {
    addEventListener("message", listener, capture);
    signal.addEventListener("abort", () => removeEventListener("message", listener, capture));
  };
  module.newMessageChannel = () => {
    const channel = new MessageChannel();
    signal.addEventListener("abort", () => {
      channel.port1.onmessage = null;
      channel.port1.close();
      channel.port2.close();
    });
    return channel;
  };
}
