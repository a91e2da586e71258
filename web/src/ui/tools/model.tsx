import { createRef } from "preact";
import { useEffect, useState } from "preact/hooks";
import {
  chosenModel,
  chosenModelId,
  DIGITS,
  type Feed,
  loadModel,
  type Prediction,
  type Preprocessing,
  predict,
  stopModel,
} from "../../state/predicting.js";
import type { ModelGroup, Row } from "../../state/types.js";
import { groups, items, models } from "../../state/workspace.js";
import { Choice, Problem, Snippet, tensorOptions } from "../controls.js";
import { shapeText } from "../format.js";
import { useJob } from "../hooks.js";
import { DrawingPad } from "./pad.js";
import { Outputs, useLabels } from "./prediction.js";
import { defaultPreprocessing, imageLayout, PreprocessingFields } from "./preprocessing.js";

export function ModelTool() {
  const model = chosenModel.value;
  if (!model) return <p class="hint">Open an .ms model to run it.</p>;
  return (
    <>
      <Choice
        label="Model file"
        value={model.id}
        options={models.value.map(({ id, title }) => [id, title] as const)}
        onChange={(id) => {
          chosenModelId.value = id;
        }}
      />
      <Runner model={model} key={model.id} />
    </>
  );
}

const images = () => groups.value.filter((group) => group.image);

function originsFor(input: Row): (readonly [string, string])[] {
  const pictures = images().map(({ id, title }) => [`image:${id}`, `the image ${title}`] as const);
  return [
    ...(imageLayout(input) ? [...pictures, ["drawing", "a drawing"] as const] : []),
    ["random", "random values"],
    ["zeros", "zeros"],
  ];
}

function likelyOrigin(model: ModelGroup, input: Row): string {
  if (model.title === DIGITS && imageLayout(input)) return "drawing";
  const isOpened = (groupId: string) =>
    groups.value.some(
      ({ id, source, graph, image }) => id === groupId && source && !graph && !image,
    );
  const fitting = items.value.find(
    ({ shape, dtype, groupId }) =>
      `${shape}` === `${input.shape}` && dtype === input.dtype && isOpened(groupId),
  );
  if (fitting) return `tensor:${fitting.key}`;
  const image = imageLayout(input) && images()[0];
  return image ? `image:${image.id}` : "random";
}

function feedFrom(
  origin: string,
  choices: Preprocessing,
  pad: HTMLCanvasElement | null,
): Feed | undefined {
  if (origin === "zeros" || origin === "random") return { from: origin };
  if (origin === "drawing") return { from: "image", image: pad as HTMLCanvasElement, choices };
  const { image, source } = images().find(({ id }) => `image:${id}` === origin) ?? {};
  if (image) return { from: "image", image, filename: source?.filename, choices };
  const item = items.value.find(({ key }) => `tensor:${key}` === origin);
  return item && { from: "tensor", item };
}

function Runner({ model }: { model: ModelGroup }) {
  const [settings, setSettings] = useState(() =>
    model.graph.inputs.map((input) => ({
      input,
      origin: "",
      choices: defaultPreprocessing(input),
      pad: createRef<HTMLCanvasElement>(),
    })),
  );
  const [{ value: prediction, error, busy }, submit] = useJob<Prediction | undefined>();
  const { labels, picker } = useLabels();
  // An origin that was closed gives way to a likely one.
  const ports = settings.map((port) =>
    feedFrom(port.origin, port.choices, null)
      ? port
      : { ...port, origin: likelyOrigin(model, port.input) },
  );
  const hasPad = ports.some(({ origin }) => origin === "drawing");
  // The engine starts while the user draws. A fault is for the run to report.
  useEffect(() => {
    if (hasPad) loadModel(model).catch(() => {});
  }, [hasPad]);

  const change = (position: number, changes: Partial<(typeof ports)[0]>) =>
    setSettings(ports.map((port, index) => (index === position ? { ...port, ...changes } : port)));
  const run = () =>
    submit(() =>
      predict(
        model,
        ports.map(({ origin, choices, pad }) => feedFrom(origin, choices, pad.current) as Feed),
      ),
    );
  const outputs = prediction && <Outputs prediction={prediction} labels={labels} />;
  return (
    <>
      {ports.map(({ input, origin, choices }, position) => (
        <div class="stack">
          <Choice
            label={`Input ${input.name}: ${input.dtype} ${shapeText(input.shape)}`}
            value={origin}
            options={originsFor(input)}
            onChange={(origin) => change(position, { origin })}
          >
            {tensorOptions()}
          </Choice>
          {(origin === "drawing" || origin.startsWith("image:")) && (
            <PreprocessingFields
              input={input}
              choices={choices}
              onChange={(choices) => change(position, { choices })}
            />
          )}
        </div>
      ))}
      {hasPad && (
        <div class="drawing" aria-busy={busy}>
          {ports.map(
            ({ origin, pad }) =>
              origin === "drawing" && (
                <DrawingPad
                  canvas={pad}
                  onStroke={run}
                  onClear={() => submit(async () => undefined)}
                />
              ),
          )}
          {outputs ?? (
            <p class="hint">
              {busy ? "Starting the engine…" : "The model runs after each stroke."}
            </p>
          )}
        </div>
      )}
      <div class="row">
        <button type="button" class="primary" onClick={run}>
          Run model
        </button>
        <button type="button" aria-disabled={!busy} onClick={() => busy && stopModel()}>
          Stop
        </button>
      </div>
      <Problem message={error} />
      {!hasPad && <div aria-busy={busy}>{outputs}</div>}
      {model.title === DIGITS ? (
        <p class="hint">
          This sample reads one digit, white on black. It read 99.0% of 1,000 held-out MNIST digits
          correctly; mouse drawings may score lower.
        </p>
      ) : (
        prediction?.outputs.some(({ classes }) => classes.length) && picker
      )}
      {prediction && <Snippet code={prediction.snippet} />}
    </>
  );
}
