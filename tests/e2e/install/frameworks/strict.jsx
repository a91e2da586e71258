import { StrictMode, useEffect } from "react";
import { createRoot } from "react-dom/client";
import Median from "./median.jsx";

globalThis.mounts = 0;

function App() {
  useEffect(() => {
    globalThis.mounts++;
  }, []);
  return <Median />;
}

createRoot(document.querySelector("main")).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
