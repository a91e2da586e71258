// On a narrow screen the list, the viewer and the tools are one long page.
import { useSignalEffect } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { toolRequest, viewerRequest } from "../state/workspace.js";

const part = (selector: string) => document.querySelector(selector) as HTMLElement;

/** Where the tools are in the window, and in the page. */
function placeOfTools() {
  const { top } = part(".tools").getBoundingClientRect();
  return { top, offset: Math.round(top + scrollY) };
}

/** Scrolls to what was asked for, and holds the tools still while the viewer changes above them. */
export function useScrolling(): void {
  const tools = useRef({ top: 0, offset: 0, areInUse: false }).current;
  const reveal = (selector: string, block: ScrollLogicalPosition, areInUse: boolean) =>
    requestAnimationFrame(() => {
      document.querySelector(selector)?.scrollIntoView({ block });
      Object.assign(tools, placeOfTools(), { areInUse });
    });
  useSignalEffect(() => {
    const request = toolRequest.value;
    if (request) reveal(`.tools ${request.part ?? ""}`, "nearest", true);
  });
  useSignalEffect(() => {
    if (viewerRequest.value) reveal(".viewer > :first-child", "start", false);
  });
  useEffect(() => {
    const hold = () => {
      const { offset } = placeOfTools();
      const isStacked = part(".viewer").offsetLeft === part(".tools").offsetLeft;
      const isHeld = isStacked && tools.areInUse && tools.top < innerHeight;
      if (isHeld && offset !== tools.offset) scrollTo(scrollX, offset - tools.top);
      Object.assign(tools, placeOfTools());
    };
    const noteUse = ({ target }: Event) => {
      tools.areInUse = part(".tools").contains(target as Node);
    };
    addEventListener("scroll", hold);
    addEventListener("pointerdown", noteUse);
    addEventListener("keydown", noteUse);
    new ResizeObserver(hold).observe(part(".viewer"));
  }, []);
}
