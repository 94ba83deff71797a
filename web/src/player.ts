// The page of a game: the scene fills it.
import { button, element, embedded, onDrop } from "./dom";
import { Stage } from "./stage";
import { addressOptions, start } from "./start";

/** The page's buttons show while the pointer is this near to their corner, in pixels. */
const NEAR = { x: 260, y: 70 };
const MOST_RECORDING_BYTES = 64 << 20;

function addCorner(stage: Stage): void {
  const record = button("Save recording", () => void stage.downloadRecording(), { className: "record", title: "Your input so far. Drop one on the page to play it." });
  const corner = element("div", { className: "corner" }, record);
  if (document.fullscreenEnabled) corner.append(button("Full screen", () => stage.toggleFullScreen()));
  stage.element.append(corner);
  const follow = (event: PointerEvent) => {
    const isNear = event.clientX > innerWidth - NEAR.x && event.clientY > innerHeight - NEAR.y;
    corner.classList.toggle("near", isNear && event.buttons === 0);
  };
  stage.element.addEventListener("pointermove", follow);
  stage.element.addEventListener("pointerup", follow);
}

// A playground has this script only to put it into the pages that it makes.
if (embedded("playground") === "") {
  void start((module, project) => {
    if (!project) throw new Error("it has no scene");
    const stage = new Stage(module, false, {
      printed: (text) => console.log(text.replace(/\n$/, "")),
      fault: (fault) => fault && console.error(fault.text),
      title: (title) => document.title === title || (document.title = title),
    });
    document.body.append(stage.element);
    addCorner(stage);
    onDrop(async ([file]) => {
      if (!file?.name.endsWith(".input") || file.size > MOST_RECORDING_BYTES) return;
      stage.open({ project, address: [], recording: [file.name, new Uint8Array(await file.arrayBuffer())] });
    });
    const open = () => stage.open({ project, address: addressOptions() });
    addEventListener("hashchange", open);
    open();
    stage.canvas.focus();
  });
}
