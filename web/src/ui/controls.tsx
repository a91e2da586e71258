import type { ComponentChildren, RefObject } from "preact";
import { useId, useMemo, useState } from "preact/hooks";
import { tensorOrigin } from "../state/origins.js";
import type { Group, Item, ModelGroup } from "../state/types.js";
import { groups, items, models, showViewer } from "../state/workspace.js";
import { shapeText } from "./format.js";
import { clipped, distinguished, withShortNames } from "./names.js";

/** What a closed select of the tools' width shows, on a phone too. */
export const SELECT_LETTERS = 36;

type Option<T> = T | readonly [value: T, text: string];

export function Choice<T extends string>(props: {
  label: string;
  value: T;
  options: readonly Option<T>[];
  onChange(value: T): void;
  children?: ComponentChildren;
}) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{props.label}</label>
      <select
        id={id}
        value={props.value}
        onChange={(event) => props.onChange(event.currentTarget.value as T)}
      >
        {props.options.map((option) => {
          const [value, text] = typeof option === "string" ? [option, option] : option;
          return <option value={value}>{text}</option>;
        })}
        {props.children}
      </select>
    </div>
  );
}

/** The open tensors as options, by key, which outlives a result's replacement. */
export function tensorOptions() {
  return groups.value.map((group) => <GroupOptions group={group} key={group.id} />);
}

function GroupOptions({ group }: { group: Group }) {
  // Kept, since a file may have thousands.
  return useMemo(() => {
    const textOf = distinguished(
      items.peek().map(({ key }) => key),
      SELECT_LETTERS,
    );
    return (
      <optgroup label={clipped(group.title, 60)}>
        {group.items.map((item) => (
          <option value={tensorOrigin(item)}>{textOf(item.key)}</option>
        ))}
      </optgroup>
    );
  }, [group]);
}

export function ModelChoice(props: {
  label: string;
  model: ModelGroup;
  onChange(id: string): void;
}) {
  const textOf = distinguished(
    models.value.map(({ title }) => title),
    SELECT_LETTERS,
  );
  const options = models.value.map(({ id, title }) => [id, textOf(title)] as const);
  return (
    <Choice
      label={props.label}
      value={props.model.id}
      options={options}
      onChange={props.onChange}
    />
  );
}

export function StopButton({ isBusy, onStop }: { isBusy: boolean; onStop(): void }) {
  return (
    <button type="button" aria-disabled={!isBusy} onClick={() => isBusy && onStop()}>
      Stop
    </button>
  );
}

export function TensorLink({ item }: { item: Item }) {
  const isOpen = items.value.includes(item);
  return (
    <button
      type="button"
      class="link"
      title={`Show ${item.name} in the viewer`}
      aria-disabled={!isOpen}
      onClick={() => isOpen && showViewer(item.id)}
    >
      {clipped(item.name || `#${item.index}`, 80)} {shapeText(item.shape)}
    </button>
  );
}

/** Moves to the first link within, once it is drawn. */
export function focusLink(within: RefObject<HTMLElement | null>): void {
  requestAnimationFrame(() => within.current?.querySelector<HTMLElement>(".link")?.focus());
}

export function TextField(props: {
  label: string;
  value: string;
  placeholder?: string;
  onChange(value: string): void;
}) {
  const { label, onChange, ...rest } = props;
  return (
    <label class="field">
      <span>{label}</span>
      <input type="text" {...rest} onInput={(event) => onChange(event.currentTarget.value)} />
    </label>
  );
}

export function Figures(props: {
  label: string;
  class?: string;
  entries: [string, ComponentChildren][];
}) {
  return (
    <section aria-label={props.label}>
      <dl class={props.class ?? "figures"}>
        {props.entries.map(([term, value]) => (
          <div>
            <dt>{term}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

export function Problem({ message }: { message?: string | null }) {
  return message ? (
    <p class="problem" role="alert">
      {withShortNames(message)}
    </p>
  ) : null;
}

export function Warning({ message }: { message: string }) {
  return <p class="warning">{withShortNames(message)}</p>;
}

export function Snippet({ code }: { code: string }) {
  const [copied, setCopied] = useState("");
  const copy = () => navigator.clipboard.writeText(code).then(() => setCopied(code));
  return (
    <section class="snippet" aria-label="JavaScript">
      <header>
        <h3>The same in your own page</h3>
        {navigator.clipboard && (
          <button type="button" class="quiet" onClick={copy}>
            {copied === code ? "Copied" : "Copy"}
          </button>
        )}
      </header>
      <pre>{code}</pre>
    </section>
  );
}
