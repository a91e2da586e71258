import { load } from "mstensor";
import { StrictMode, useEffect } from "react";
import { createRoot } from "react-dom/client";
import Mean from "./mean.jsx";

globalThis.mounts = 0;

function App() {
  useEffect(() => {
    globalThis.mounts++;
  }, []);
  return <Mean />;
}

// Some other library's, which no cleanup may end.
globalThis.shared = await load();
globalThis.root = createRoot(document.querySelector("main"));
globalThis.root.render(
  <StrictMode>
    <App />
  </StrictMode>,
);
