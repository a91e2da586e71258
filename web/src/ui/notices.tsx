import { clearFailures, failures } from "../state/activity.js";
import { unexplained } from "../state/opening.js";
import { clipped, withShortNames } from "./names.js";
import { RawForm } from "./raw-form.js";

export function Notices() {
  const [file] = unexplained.value;
  return (
    <div class="notices">
      {file && <RawForm file={file} key={file} />}
      {failures.value.map(({ subject, message, retry, openAsRaw }) => (
        <div class="notice problem" role="alert" key={subject}>
          <p>
            <strong title={subject}>{clipped(subject, 80)}:</strong> {withShortNames(message)}
          </p>
          {openAsRaw && (
            <button type="button" onClick={openAsRaw}>
              Open as raw bytes…
            </button>
          )}
          <button
            type="button"
            onClick={retry ?? (() => clearFailures((each) => each === subject))}
          >
            {retry ? "Retry" : "Dismiss"}
          </button>
        </div>
      ))}
    </div>
  );
}
