// The editor's code, kept by the browser. Code that something else replaces is set aside.
import { signal } from "@preact/signals";

export const EXAMPLE = `# Real NumPy in this tab. Ctrl+Enter runs it.
# Each array that you name joins the list.
import numpy as np
from mstensor import ops

rgb = tensors["photo"][0] / np.float32(255)
grey = rgb @ np.float32([0.299, 0.587, 0.114])

# Compare this one with grey.
grey_int8 = ops.quantize(grey)

edges = np.sqrt(np.hypot(*np.gradient(grey)))
print(f"{(edges > 0.25).mean():.1%} is edge")
`;

// Plain text. localStorage has the last edit of any tab, and sessionStorage that of this tab.
const CODE_KEY = "mstensor-workbench.code";
// Each entry of localStorage that starts so holds one text, and ends in why it was set aside.
const ASIDE_KEY = "mstensor-workbench.aside.";

export interface Aside {
  key: string;
  text: string;
  reason: "restored" | "tab" | "swapped";
}

export const code = signal(
  stored(() => sessionStorage.getItem(CODE_KEY) ?? localStorage.getItem(CODE_KEY)) ?? EXAMPLE,
);
export const asides = signal(readAsides());
addEventListener("storage", () => {
  asides.value = readAsides();
});

export function editCode(text: string): void {
  const before = code.value;
  code.value = text;
  stored(() => {
    sessionStorage.setItem(CODE_KEY, text);
    const latest = localStorage.getItem(CODE_KEY);
    if (latest !== null && latest !== before && latest !== text) setAside(latest, "tab");
    if (text === EXAMPLE) localStorage.removeItem(CODE_KEY);
    else localStorage.setItem(CODE_KEY, text);
  });
  // What another tab set aside of ours is out of date, and what is in the editor is not aside.
  for (const aside of asides.value) {
    if (aside.text === text || (aside.text === before && aside.reason === "tab")) discard(aside);
  }
}

export function setAside(text: string, reason: Aside["reason"]): void {
  if (text === EXAMPLE || !text.trim()) return;
  for (const aside of asides.value) if (aside.text === text) discard(aside);
  const key = `${ASIDE_KEY}${Date.now()}.${Math.random().toString(36).slice(2)}.${reason}`;
  stored(() => localStorage.setItem(key, text));
  asides.value = [{ key, text, reason }, ...asides.value];
}

export function discard({ key }: Aside): void {
  stored(() => localStorage.removeItem(key));
  asides.value = asides.value.filter((aside) => aside.key !== key);
}

/** From the newest. */
function readAsides(): Aside[] {
  const entries = stored(() => Object.entries<string>(localStorage)) ?? [];
  return entries
    .filter(([key]) => key.startsWith(ASIDE_KEY))
    .sort(([a], [b]) => (a < b ? 1 : -1))
    .map(([key, text]) => ({ key, text, reason: key.split(".").at(-1) as Aside["reason"] }));
}

/** A browser may refuse storage; the editor then works without it. */
function stored<T>(access: () => T): T | undefined {
  try {
    return access();
  } catch {
    return undefined;
  }
}
