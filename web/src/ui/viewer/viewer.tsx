import { tasks } from "../../state/activity.js";
import { selectedGroup, selectedItem } from "../../state/workspace.js";
import { FILE_KINDS } from "../format.js";
import { GroupView } from "./group.js";
import { TensorView } from "./tensor.js";

export function Viewer() {
  const [item, group] = [selectedItem.value, selectedGroup.value];
  return (
    <section class="viewer" aria-label="Viewer">
      {item && group ? (
        <TensorView item={item} group={group} />
      ) : group ? (
        <GroupView group={group} key={group.id} />
      ) : (
        <Welcome />
      )}
    </section>
  );
}

function Welcome() {
  const [task] = tasks.value.values();
  return (
    <div class="welcome">
      {task && <img src="photo.jpg" alt="The sample: a cup of coffee" width={600} height={400} />}
      <h2>{task ? `${task.label}…` : "Nothing is open"}</h2>
      <p>Drop {FILE_KINDS}. Python and NumPy run in this tab, so no file leaves your machine.</p>
    </div>
  );
}
