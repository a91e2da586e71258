import { clearFailures, failures } from "../state/activity.js";
import { unexplained } from "../state/opening.js";
import { singleClick } from "./controls.js";
import { clipped, withShortNames } from "./names.js";
import { RawForm } from "./raw-form.js";

export function Notices() {
  const [file] = unexplained.value;
  return (
    <div class="notices">
      {file && <RawForm file={file} key={file} />}
      {failures.value.map(({ subject, message, retry }) => (
        <div class="notice problem" role="alert" key={subject}>
          <p>
            <strong title={subject}>{clipped(subject, 80)}:</strong> {withShortNames(message)}
          </p>
          <button
            type="button"
            onClick={singleClick(retry ?? (() => clearFailures((each) => each === subject)))}
          >
            {retry ? "Retry" : "Dismiss"}
          </button>
        </div>
      ))}
    </div>
  );
}
