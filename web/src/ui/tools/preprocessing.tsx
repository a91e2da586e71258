import type { Preprocessing } from "../../state/predicting.js";
import type { Row } from "../../state/types.js";
import { Choice, TextField } from "../controls.js";

const hasChannels = (length?: number) => [1, 3, 4].includes(length ?? 0);

/** The layout in which the input could be one image. Models mislabel theirs, so shape comes first. */
export function imageLayout({ shape, format }: Row): "NCHW" | "NHWC" | undefined {
  if (shape?.length !== 4 || Math.abs(shape[0] ?? 0) !== 1) return undefined;
  if (hasChannels(shape[1]) && (format === "NCHW" || !hasChannels(shape[3]))) return "NCHW";
  return hasChannels(shape[3]) ? "NHWC" : undefined;
}

export function defaultPreprocessing(input: Row): Preprocessing {
  const isPixels =
    input.dtype === "uint8" || !(input.quantisation || input.dtype.startsWith("float"));
  return {
    fit: "stretch",
    resample: "bilinear",
    order: "RGB",
    range: isPixels ? "bytes" : "unit",
    layout: imageLayout(input) ?? "NHWC",
    mean: "0.5",
    std: "0.5",
  };
}

export function PreprocessingFields(props: {
  input: Row;
  choices: Preprocessing;
  onChange(choices: Preprocessing): void;
}) {
  const { input, choices, onChange } = props;
  const field = (name: keyof Preprocessing) => ({
    value: choices[name],
    onChange: (value: string) => onChange({ ...choices, [name]: value }),
  });
  const isColour = input.shape?.[choices.layout.indexOf("C")] === 3;
  return (
    <div class="row even">
      <Choice label="Fit" {...field("fit")} options={["stretch", ["crop", "centre crop"]]} />
      <Choice
        label="Resample"
        {...field("resample")}
        options={["bilinear", "bicubic", "nearest"]}
      />
      <Choice label="Layout" {...field("layout")} options={["NHWC", "NCHW"]} />
      {isColour && <Choice label="Channels" {...field("order")} options={["RGB", "BGR"]} />}
      <Choice
        label="Range"
        {...field("range")}
        options={[
          ["unit", "0 to 1"],
          ["signed", "-1 to 1"],
          ["bytes", "0 to 255"],
          ["imagenet", "ImageNet"],
          ["custom", "mean and std"],
        ]}
      />
      {choices.range === "custom" && (
        <>
          <TextField label="Mean, of 0 to 1" {...field("mean")} />
          <TextField label="Std" {...field("std")} />
        </>
      )}
    </div>
  );
}
