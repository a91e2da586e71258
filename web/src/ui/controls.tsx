import type { ComponentChildren } from "preact";
import { useId, useMemo, useState } from "preact/hooks";
import type { Group } from "../state/types.js";
import { groups } from "../state/workspace.js";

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
  return useMemo(
    () => (
      <optgroup label={group.title}>
        {group.items.map(({ key }) => (
          <option value={`tensor:${key}`}>{key}</option>
        ))}
      </optgroup>
    ),
    [group],
  );
}

export function TextField(props: {
  label: string;
  value: string;
  placeholder?: string;
  autofocus?: boolean;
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
      {message}
    </p>
  ) : null;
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
