import { useEffect } from "preact/hooks";
import { loadModel } from "../../state/engine.js";
import { portsOf } from "../../state/inputs.js";
import { isDigitSample } from "../../state/origins.js";
import { chosenModel, chosenModelId, runnerOf } from "../../state/predicting.js";
import { predictionSnippet } from "../../state/snippets.js";
import type { ModelGroup } from "../../state/types.js";
import { ModelChoice, Problem, Snippet, StopButton } from "../controls.js";
import { Inputs } from "./inputs.js";
import { LabelPicker, Outputs } from "./prediction.js";

export function ModelTool() {
  const model = chosenModel.value;
  if (!model) return <p class="hint">Open an .ms model to run it.</p>;
  return (
    <>
      <ModelChoice
        label="Model file"
        model={model}
        onChange={(id) => {
          chosenModelId.value = id;
        }}
      />
      <Run model={model} key={model.id} />
    </>
  );
}

function Run({ model }: { model: ModelGroup }) {
  const runner = runnerOf(model);
  const { value, error, busy } = runner.answer;
  const hasPad = portsOf(model).some(({ origin }) => origin === "drawing");
  // The engine starts while the user draws. A fault is for the run to report.
  useEffect(() => {
    if (hasPad) loadModel(model.source.blob);
  }, [hasPad]);
  // Between strokes the last scores stay, dimmed, so that they do not flicker.
  const prediction = hasPad && busy ? runner.job.latest.value.value : value;
  const outputs = (
    <div class="answer" aria-busy={busy}>
      {prediction && <Outputs prediction={prediction} runner={runner} />}
      {hasPad && !prediction && (
        <p class="hint">{busy ? "Starting the engine…" : "The model runs after each stroke."}</p>
      )}
    </div>
  );
  return (
    <>
      <Inputs model={model} onStroke={() => runner.run()}>
        {outputs}
      </Inputs>
      <div class="row">
        <button type="button" class="primary" onClick={() => runner.run()}>
          Run model
        </button>
        <StopButton isBusy={busy} onStop={() => runner.job.stop()} />
        <label class="check">
          <input
            type="checkbox"
            checked={runner.keepsLayers.value}
            onChange={(event) => {
              runner.keepsLayers.value = event.currentTarget.checked;
            }}
          />
          Keep every intermediate tensor
        </label>
      </div>
      <Problem message={error} />
      {!hasPad && outputs}
      {isDigitSample(model) ? (
        <p class="hint">
          This sample reads one digit, white on black. It read 99.0% of 1,000 held-out MNIST digits
          correctly; mouse drawings may score lower.
        </p>
      ) : (
        prediction?.outputs.some(({ item, vector }) => vector && item.elementNum > 1) && (
          <LabelPicker runner={runner} />
        )
      )}
      {prediction && (
        <Snippet code={predictionSnippet(model, prediction.inputs, runner.keepsLayers.value)} />
      )}
    </>
  );
}
