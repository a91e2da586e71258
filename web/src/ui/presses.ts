// One press does one thing, and leaves the focus somewhere.

const buttonOf = ({ target }: Event) => (target as Element).closest?.("button:not([aria-pressed])");

function ignore(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}

export function guardPresses(): void {
  // A second click or a held key would save twice, or close whatever took the first thing's place.
  addEventListener("click", (event) => event.detail > 1 && buttonOf(event) && ignore(event), true);
  addEventListener("keydown", (event) => isHeldCommand(event) && ignore(event), true);
  addEventListener("click", keepFocus, true);
}

function isHeldCommand({ repeat, key, ctrlKey, metaKey, target }: KeyboardEvent): boolean {
  const isTyping = (target as HTMLElement).isContentEditable && !ctrlKey && !metaKey;
  return repeat && (key === "Enter" || key === "Escape") && !isTyping;
}

/** If the button goes, the focus moves to the head of its panel, or else to the list. */
function keepFocus(event: MouseEvent): void {
  const button = buttonOf(event);
  const panel = button?.closest("main > section");
  requestAnimationFrame(() => {
    if (!button || button.isConnected || document.activeElement !== document.body) return;
    const head = panel?.querySelector<HTMLElement>("h2, [role=tab][aria-selected=true]");
    (head ?? document.querySelector<HTMLElement>(".rows"))?.focus({ preventScroll: true });
  });
}
