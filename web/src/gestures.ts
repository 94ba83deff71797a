// Turns the canvas's events into gestures for the engine.
import type { Gesture } from "./protocol";

const LEFT = 0;
const RIGHT = 1;
/** How far a wheel reports one notch, by its `deltaMode`: in pixels, lines or pages. */
const NOTCH = [100, 3, 1];

export function listen(canvas: HTMLCanvasElement, tell: (gesture: Gesture) => void): void {
  listenToPointers(canvas, tell);
  canvas.addEventListener(
    "wheel",
    (event) => {
      if (event.ctrlKey) return;
      event.preventDefault();
      tell({ kind: "wheel", notches: Math.round((-100 * event.deltaY) / (NOTCH[event.deltaMode] ?? 1)) / 100 });
    },
    { passive: false },
  );
  canvas.onkeydown = canvas.onkeyup = (event) => {
    const { code, key, shiftKey } = event;
    // With Shift, only a letter still tells what the key types without it.
    const types = key.length === 1 && (!shiftKey || /[a-z]/i.test(key)) ? key : undefined;
    tell({ kind: "key", code, types, down: event.type === "keydown" });
    // Windows reports AltGr as Ctrl and Alt.
    const isCommand = event.metaKey || (event.ctrlKey && !event.altKey);
    if (event.type === "keydown" && [...key].length === 1 && !isCommand) tell({ kind: "text", text: key });
    // The browser keeps its shortcuts, but for undo, and Tab goes on to the next control.
    const isShortcut = (event.ctrlKey || event.metaKey) && key.toLowerCase() !== "z";
    if (!(isShortcut || code === "Tab" || code === "F11")) event.preventDefault();
  };
  canvas.onblur = () => tell({ kind: "blur" });
  canvas.oncontextmenu = (event) => event.preventDefault();
}

/** A finger is the left button, and a second finger makes it the right one. */
function listenToPointers(canvas: HTMLCanvasElement, tell: (gesture: Gesture) => void): void {
  const fingers = new Set<number>();
  /** A bit for each of left, right and middle, as `buttons` has them. */
  let held = 0;
  const follow = (event: PointerEvent) => {
    const isLifted = event.type === "pointerup" || event.type === "pointercancel";
    if (event.type === "pointerdown") {
      canvas.setPointerCapture(event.pointerId);
      canvas.focus({ preventScroll: true });
    }
    if (event.isPrimary && event.type !== "pointercancel") tell({ kind: "pointer", x: event.offsetX, y: event.offsetY });
    let now = event.buttons & 0b111;
    if (event.pointerType === "touch") {
      if (isLifted) fingers.delete(event.pointerId);
      else fingers.add(event.pointerId);
      now = fingers.size === 0 ? 0 : fingers.size > 1 || held === 1 << RIGHT ? 1 << RIGHT : 1 << LEFT;
    } else if (!canvas.hasPointerCapture(event.pointerId)) {
      // A drag that began elsewhere presses nothing.
      now &= held;
    }
    for (const button of [0, 1, 2]) {
      if ((held ^ now) & (1 << button)) tell({ kind: "button", button, down: (now & (1 << button)) !== 0 });
    }
    held = now;
  };
  canvas.onpointerdown = canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = follow;
}

/** The state of each of the first four gamepads. A frame may be forbidden to ask. */
export function gamepads(): Gesture[] {
  let pads: (Gamepad | null)[];
  try {
    pads = navigator.getGamepads().filter((pad) => pad?.connected !== false);
  } catch {
    return [];
  }
  return [0, 1, 2, 3].map((index) => {
    const pad = pads.find((pad) => pad?.index === index);
    return { kind: "pad", index, buttons: pad?.buttons.map(({ value }) => value) ?? [], sticks: pad?.axes ?? [] };
  });
}
