import { useEffect, useRef, useState } from "preact/hooks";
import { tasks } from "../state/activity.js";
import { openDropped, openFiles } from "../state/opening.js";
import { showDigitSample } from "../state/start.js";
import { FILE_KINDS } from "./format.js";
import { TensorList } from "./list.js";
import { Notices } from "./notices.js";
import { useScrolling } from "./scrolling.js";
import { Tools } from "./tools/tools.js";
import { Viewer } from "./viewer/viewer.js";

export function App() {
  const isDragging = useFileDrop();
  useScrolling();
  return (
    <>
      <div class="masthead">
        <Header />
        <Notices />
      </div>
      <main>
        <TensorList />
        <Viewer />
        <Tools />
      </main>
      <Footer />
      {isDragging && (
        <div class="drop-target">
          Drop to open
          <small>{FILE_KINDS}</small>
        </div>
      )}
    </>
  );
}

function Header() {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <header class="top">
      <h1>
        mstensor <span>workbench</span>
      </h1>
      <button type="button" class="primary" onClick={() => picker.current?.click()}>
        Open files
      </button>
      <input
        ref={picker}
        type="file"
        aria-label="Files to open"
        multiple
        hidden
        onChange={({ currentTarget }) => {
          openFiles([...(currentTarget.files ?? [])]);
          // So that picking the same file again is a change.
          currentTarget.value = "";
        }}
      />
      <button type="button" onClick={showDigitSample}>
        Draw a digit
      </button>
      <div class="about">
        <p>
          Look inside tensor files and MindSpore Lite models, run them, and find where two differ.
        </p>
        <Status />
      </div>
      <Link href="manual.html">Manual</Link>
    </header>
  );
}

function Status() {
  const running = [...tasks.value.values()];
  const [first] = running;
  return (
    <div class="status" role="status" aria-label="Activity">
      {first ? (
        <>
          <span class="message">{running.map(({ label }) => label).join(" · ")}</span>
          <progress key={first.share === undefined} value={first.share} aria-label={first.label} />
        </>
      ) : (
        <span class="message idle">Drop {FILE_KINDS}. Nothing leaves this machine.</span>
      )}
    </div>
  );
}

/** In a new tab, since leaving this one would close the open files. */
function Link({ href, children }: { href: string; children: string }) {
  return (
    <a href={href} target="_blank" rel="noopener">
      {children}
    </a>
  );
}

function Footer() {
  return (
    <footer class="credits">
      Photo by Rachel Michetti, courtesy of Pikolo Espresso Bar (
      <Link href="https://creativecommons.org/publicdomain/zero/1.0/">CC0</Link>). The digit model
      learnt from MNIST, by Yann LeCun and Corinna Cortes (
      <Link href="https://creativecommons.org/licenses/by-sa/3.0/">CC BY-SA 3.0</Link>).{" "}
      <Link href="licences.txt">Licences of the libraries</Link>
    </footer>
  );
}

function useFileDrop(): boolean {
  const [isDragging, setDragging] = useState(false);
  useEffect(() => {
    const listen = (type: "dragover" | "dragleave" | "drop", handle: (event: DragEvent) => void) =>
      // Captured, or the editor would paste a dropped file as text.
      window.addEventListener(
        type,
        (event) => {
          if (!event.dataTransfer?.types.includes("Files")) return;
          event.preventDefault();
          event.stopPropagation();
          handle(event);
        },
        { capture: true },
      );
    listen("dragover", () => setDragging(true));
    listen("dragleave", (event) => setDragging(!!event.relatedTarget));
    listen("drop", (event) => {
      setDragging(false);
      openDropped(event.dataTransfer as DataTransfer);
    });
  }, []);
  return isDragging;
}
