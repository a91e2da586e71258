import type { ComponentChildren } from "preact";
import { changePort, type Port, portsOf } from "../../state/inputs.js";
import { LAYOUTS, layoutOf, setLayout } from "../../state/layouts.js";
import { imageOrigin, images, takesImage, tensorFrom } from "../../state/origins.js";
import type { Input, Item, Layout, ModelGroup } from "../../state/types.js";
import { Choice, SELECT_LETTERS, tensorOptions } from "../controls.js";
import { shapeText } from "../format.js";
import { clipped, distinguished } from "../names.js";
import { DrawingPad } from "./pad.js";
import { PreprocessingFields } from "./preprocessing.js";

const LABEL_LETTERS = 64;
const UNCHOSEN = ["", "choose…"] as const;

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
    (group) => [imageOrigin(group), `the image ${titleOf(group.title)}`] as const,
  );
  return [
    ...(takesImage(input) ? [...pictures, ["drawing", "a drawing"] as const] : []),
    ["random", "random values"],
    ["zeros", "zeros"],
  ];
}

function PortFields(props: { port: Port; name: string; onChange(changes: Partial<Port>): void }) {
  const { port, name, onChange } = props;
  const { input, origin, isStandIn, choices } = port;
  const item = tensorFrom(origin);
  return (
    <div class="stack">
      <Choice
        label={`Input ${name}: ${input.dtype} ${shapeText(input.shape)}`}
        value={origin}
        options={[...(origin ? [] : [UNCHOSEN]), ...originsFor(input)]}
        onChange={(origin) => onChange({ origin })}
      >
        {tensorOptions()}
      </Choice>
      {isStandIn && <p class="hint">A stand-in, since none of your files fits.</p>}
      {(origin === "drawing" || origin.startsWith("image:")) && (
        <PreprocessingFields
          input={input}
          choices={choices}
          onChange={(choices) => onChange({ choices })}
        />
      )}
      {item && input.layout && <TensorLayout input={input} item={item} />}
    </div>
  );
}

function TensorLayout({ input, item }: { input: Input; item: Item }) {
  const layout = layoutOf(item, input);
  const subject = item.shape.length === 1 ? "This flat data" : "The tensor";
  const transposed =
    layout === input.layout ? "" : `, and transposed to the model's ${input.layout}`;
  return (
    <div class="row">
      <Choice<Layout | "">
        label="Layout"
        value={layout ?? ""}
        options={layout ? LAYOUTS : [UNCHOSEN, ...LAYOUTS]}
        onChange={(layout) => layout && setLayout(item, layout)}
      />
      <p class="hint">
        {layout
          ? `${subject} is read as ${layout}${transposed}.`
          : `${subject} fits open models of both layouts, NHWC and NCHW. Say which it has.`}
      </p>
    </div>
  );
}
