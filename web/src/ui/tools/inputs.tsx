import type { ComponentChildren } from "preact";
import {
  changePort,
  images,
  layoutFor,
  type Port,
  portsOf,
  takesImage,
  tensorFrom,
} from "../../state/inputs.js";
import type { Input, Item, Layout, ModelGroup } from "../../state/types.js";
import { Choice, SELECT_LETTERS, tensorOptions } from "../controls.js";
import { shapeText } from "../format.js";
import { clipped, distinguished } from "../names.js";
import { DrawingPad } from "./pad.js";
import { PreprocessingFields } from "./preprocessing.js";

const LABEL_LETTERS = 64;

/** `children` go beside the drawing pads, if there are any. */
export function Inputs(props: {
  model: ModelGroup;
  onStroke?(): void;
  children?: ComponentChildren;
}) {
  const { model } = props;
  const ports = portsOf(model);
  const nameOf = distinguished(
    ports.map(({ input }) => input.name),
    LABEL_LETTERS,
  );
  const pads = ports.flatMap(({ origin, drawing }, position) =>
    origin === "drawing" ? (
      <DrawingPad
        key={position}
        drawing={drawing}
        onChange={(drawing) => {
          changePort(model, position, { drawing });
          if (drawing) props.onStroke?.();
        }}
      />
    ) : (
      []
    ),
  );
  return (
    <>
      {ports.map((port, position) => (
        <PortFields
          port={port}
          name={clipped(nameOf(port.input.name), LABEL_LETTERS)}
          onChange={(changes) => changePort(model, position, changes)}
        />
      ))}
      {pads.length > 0 && (
        <div class="drawing">
          {pads}
          {props.children}
        </div>
      )}
    </>
  );
}

function originsFor(input: Input): (readonly [string, string])[] {
  const titleOf = distinguished(
    images().map(({ title }) => title),
    SELECT_LETTERS - 10,
  );
  const pictures = images().map(
    ({ id, title }) => [`image:${id}`, `the image ${titleOf(title)}`] as const,
  );
  return [
    ...(takesImage(input) ? [...pictures, ["drawing", "a drawing"] as const] : []),
    ["random", "random values"],
    ["zeros", "zeros"],
  ];
}

interface PortProps {
  port: Port;
  onChange(changes: Partial<Port>): void;
}

function PortFields({ port, name, onChange }: PortProps & { name: string }) {
  const { input, origin, choices } = port;
  const item = tensorFrom(origin);
  return (
    <div class="stack">
      <Choice
        label={`Input ${name}: ${input.dtype} ${shapeText(input.shape)}`}
        value={origin}
        options={[...(origin ? [] : [["", "choose…"] as const]), ...originsFor(input)]}
        onChange={(origin) => onChange({ origin, layout: undefined })}
      >
        {tensorOptions()}
      </Choice>
      {(origin === "drawing" || origin.startsWith("image:")) && (
        <PreprocessingFields
          input={input}
          choices={choices}
          onChange={(choices) => onChange({ choices })}
        />
      )}
      {item && <TensorLayout port={port} item={item} onChange={onChange} />}
    </div>
  );
}

function TensorLayout({ port, item, onChange }: PortProps & { item: Item }) {
  const layout = layoutFor(port, item);
  if (!layout) return null;
  const own = port.input.layout;
  return (
    <div class="row">
      <Choice<Layout>
        label="Layout"
        value={layout}
        options={["NHWC", "NCHW"]}
        onChange={(layout) => onChange({ layout })}
      />
      <p class="hint">
        {item.shape.length === 1 ? "This flat data" : "The tensor"} is read as {layout}
        {layout === own ? "." : `, and transposed to the model's ${own}.`}
      </p>
    </div>
  );
}
