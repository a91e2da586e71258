import { useEffect, useRef, useState } from "preact/hooks";
import { failures } from "../state/activity.js";
import { dismiss, openExplained, unexplained } from "../state/opening.js";
import type { Hints } from "../state/types.js";
import { Choice, Problem, TextField } from "./controls.js";
import { counted } from "./format.js";
import { useJob } from "./hooks.js";

const DTYPES = "float32 float16 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64 bool";

export function Notices() {
  const [file] = unexplained.value;
  return (
    <div class="notices">
      {failures.value.map((failure) => (
        <div class="notice problem" role="alert" key={failure}>
          <p>
            <strong>{failure.subject}:</strong> {failure.message}
          </p>
          <button
            type="button"
            onClick={() => {
              failures.value = failures.value.filter((each) => each !== failure);
            }}
          >
            Dismiss
          </button>
        </div>
      ))}
      {file && <RawForm file={file} key={file} />}
    </div>
  );
}

function RawForm({ file }: { file: File }) {
  const [shape, setShape] = useState("-1");
  const [dtype, setDtype] = useState("float32");
  const [{ error, busy }, submit] = useJob<void>();
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => form.current?.querySelector("input")?.select(), []);
  const open = (hints: Hints) => busy || submit(() => openExplained(file, hints));
  return (
    <form
      ref={form}
      class="notice"
      aria-label="Raw bytes"
      onSubmit={(event) => {
        event.preventDefault();
        open({ kind: "raw", shape, dtype });
      }}
    >
      <p>
        <strong>{file.name}</strong> is not an .ms, .npy, .npz or .safetensors file. If its{" "}
        {counted(file.size, "byte")} are raw little-endian values, give their shape (one axis may be
        -1) and dtype.
      </p>
      <div class="row">
        <TextField label="Shape" value={shape} onChange={setShape} />
        <Choice label="dtype" value={dtype} options={DTYPES.split(" ")} onChange={setDtype} />
        <button type="submit" class="primary">
          Open as raw bytes
        </button>
        <button type="button" onClick={() => open({ kind: "record" })}>
          Open as a tensor record
        </button>
        <button type="button" onClick={() => dismiss(file)}>
          Cancel
        </button>
      </div>
      <Problem message={error} />
    </form>
  );
}
