import type { Preprocessing, Row } from "../../state/types.js";
import { Choice, TextField } from "../controls.js";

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
      <Choice
        label="Fit"
        {...field("fit")}
        options={[
          ["fill", "stretch"],
          ["cover", "centre crop"],
          ["contain", "letterbox"],
        ]}
      />
      {choices.fit === "contain" && <TextField label="Pad, of 0 to 255" {...field("pad")} />}
      <Choice
        label="Resample"
        {...field("resample")}
        options={["bilinear", "bicubic", "nearest"]}
      />
      <Choice label="Resize as" {...field("library")} options={["Pillow", "OpenCV"]} />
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
