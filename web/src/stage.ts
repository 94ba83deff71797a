// A canvas on which a scene plays. It gives the engine a turn on each animation frame, so a hidden tab pauses.
import { addStyle, button, download, element, messageOf } from "./dom";
import { Engine } from "./engine";
import { gamepads, listen } from "./gestures";
import { type Content, type Project, nameOf } from "./project";
import type { Fault, Gesture, Report, Rewrite, Turned } from "./protocol";
import { Speaker } from "./speaker";
import { Store } from "./store";
import css from "./stage.css";

/** A hair over a sixtieth of a second, so that a tick is always due after it. */
const TICK = 0.016_667;
/** Seconds after which a turn that hasn't ended gets a sign. */
const BUSY = 1;

export interface Launch {
  project: Project;
  address: [string, string][];
  /** The saves of a run that was shared, each after its clock. */
  saves?: [number, Project][];
  recording?: [name: string, content: Content];
}

export interface Listener {
  printed(text: string): void;
  fault?(fault: Fault | null): void;
  title?(title: string): void;
  /** Makes the edit and has it saved, or says why not. */
  rewrite?(rewrite: Rewrite): string | null;
}

/** What a page offers to scripts, as `window.carom`. */
export interface Carom {
  /** The text of `--dump` once the run has ended, and null until then. */
  dump(): string | null;
  /** The figures of `--stats`, once the run has ended. */
  stats(): Record<string, number> | null;
  /** The error on show. */
  error(): string | null;
  /** How many ticks have run. */
  ticks(): number;
  /** The run so far, with the text of `--record` and of `--dump`. */
  report(): Promise<Report>;
}

export class Stage {
  readonly canvas = element("canvas", { tabIndex: 0, role: "application", ariaLabel: "The scene. F1 shows its keys." });
  private readonly sign = element("div", { role: "status", hidden: true });
  private readonly alert = element("div", { className: "unseen", role: "alert" });
  readonly element = element("div", { className: "stage" }, this.canvas, this.sign, this.alert);
  private readonly speaker = new Speaker();
  private gestures: Gesture[] = [];
  /** There is none once it has failed. */
  private engine?: Engine;
  private launch?: Launch;
  private newest?: Project;
  private ending?: Report;
  private fault: Fault | null = null;
  private clock = 0;
  private signText = "";
  /** What the scene last asked for, and whether that waits for a gesture. */
  private wantsFullScreen = false;
  private owesFullScreen = false;

  constructor(
    readonly module: WebAssembly.Module,
    private readonly hasEditor: boolean,
    private readonly listener: Listener,
  ) {
    addStyle(css);
    listen(this.canvas, (gesture) => {
      if (this.engine && !this.ending) this.gestures.push(gesture);
      else if (gesture.kind === "key" && gesture.code === "F5" && gesture.down) this.startAgain();
    });
    for (const name of ["pointerup", "keydown"]) this.canvas.addEventListener(name, () => this.useGesture());
    const carom: Carom = {
      dump: () => this.ending?.dump ?? null,
      stats: () => this.ending?.stats ?? null,
      error: () => this.fault?.text ?? null,
      ticks: () => this.clock,
      report: () => this.report(),
    };
    Object.assign(window, { carom });
  }

  /** Starts a run in a new worker, so that nothing of the last one can hold it up. */
  open(launch: Launch): void {
    this.engine?.end();
    const engine = (this.engine = new Engine(this.module));
    this.launch = launch;
    this.newest = launch.saves?.at(-1)?.[1] ?? launch.project;
    this.ending = undefined;
    this.gestures = [];
    this.clock = 0;
    this.setFault(null);
    this.say("Loading…");
    this.play(engine, launch).catch((error) => this.fail(engine, error));
  }

  /** Browsers allow these only in answer to the user. */
  private useGesture(): void {
    this.speaker.wake();
    if (this.owesFullScreen) this.element.requestFullscreen?.().then(() => (this.owesFullScreen = false), () => undefined);
  }

  private startAgain(): void {
    if (this.launch && this.newest) this.open({ project: this.newest, address: this.launch.address });
    this.canvas.focus();
  }

  save(project: Project): void {
    const { engine, launch } = this;
    this.newest = project;
    if (engine && !this.ending) engine.ask("save", { version: engine.version(project) }).catch((error) => this.fail(engine, error));
    else if (launch) this.open({ project, address: launch.address });
  }

  async report(): Promise<Report & { versions: Project[] }> {
    if (!this.engine) throw new Error("No scene is running.");
    const { versions } = this.engine;
    return { ...(await this.engine.ask("report", {})), versions };
  }

  async downloadRecording(): Promise<void> {
    download(`${this.name()}.input`, (await this.report()).recording);
  }

  toggleFullScreen(): void {
    void (document.fullscreenElement ? document.exitFullscreen() : this.element.requestFullscreen());
    this.canvas.focus();
  }

  private name(): string {
    return this.newest ? nameOf(this.newest) : "scene";
  }

  private async play(engine: Engine, { project, address, saves = [], recording }: Launch): Promise<void> {
    const store = new Store(project.main, (text) => this.listener.printed(text));
    const { has_damaged_store } = await engine.ask("open", {
      version: engine.version(project),
      saves: saves.map(([clock, saved]) => [clock, engine.version(saved)]),
      address,
      recording: recording ? [recording[0], engine.numberOf(recording[1])] : null,
      has_editor: this.hasEditor,
      stored: store.read(),
    });
    const stores = !has_damaged_store || store.setAside();
    const options = new Map(address);
    // The engine stops a script itself. This is for what it can't stop, and so comes after the limit for loading.
    const patience = 5 * Number(options.get("timeout") ?? 2) + 3;
    const nextFrame = () => (options.has("headless") ? Promise.resolve(performance.now()) : new Promise(requestAnimationFrame));
    const start = await nextFrame();
    for (let frame = nextFrame(), before = 0; !this.ending; ) {
      // Whole ticks keep the jitter of the display's clock from giving one frame two ticks and the next none.
      const now = Math.round(((await frame) - start) / 1000 / TICK) * TICK;
      frame = nextFrame();
      const sound = this.speaker.wanted(now - before);
      const size: [number, number] = [this.canvas.clientWidth, this.canvas.clientHeight];
      const gestures = [...this.gestures.splice(0), ...gamepads()];
      const asked = engine.ask("turn", { now, size, density: devicePixelRatio, gestures, sound });
      const turned = await this.watch(engine, asked, patience);
      this.speaker.play(sound, turned.sound);
      this.present(turned);
      if (turned.store !== null && stores) store.write(turned.store);
      for (const rewrite of turned.rewrites) {
        await engine.ask("written", { why_not: this.listener.rewrite ? this.listener.rewrite(rewrite) : "this page has no editor." });
      }
      if (turned.ended !== null) this.end(await engine.ask("report", {}), turned.fault);
      else if (turned.plays_input && recording) this.say("A recorded run is playing.", ["Take over", () => this.takeOver()], true);
      else if (turned.picture || !options.has("headless")) this.say("");
      before = now;
    }
  }

  /** It counts looks and not the time, which a sleeping laptop would use up. */
  private async watch(engine: Engine, asked: Promise<Turned>, patience: number): Promise<Turned> {
    let seconds = 0;
    const watchdog = setInterval(() => {
      seconds += BUSY;
      if (seconds > patience) {
        engine.end("The scene ran past its time limit, in a built-in function or the physics step. If it is only slow, add #timeout=10 to the address.");
      } else if (this.signText === "") {
        this.say("The scene is busy…", undefined, true);
      }
    }, 1000 * BUSY);
    return asked.finally(() => clearInterval(watchdog));
  }

  private takeOver(): void {
    const { engine } = this;
    engine?.ask("take_over", {}).catch((error) => this.fail(engine, error));
    this.canvas.focus();
  }

  private present({ picture, printed, title, fault, downloads, clock, has_tools, fullscreen }: Turned): void {
    this.element.classList.toggle("bare", !has_tools);
    if (fullscreen !== undefined && fullscreen !== this.wantsFullScreen && !this.hasEditor) {
      this.wantsFullScreen = this.owesFullScreen = fullscreen;
      if (!fullscreen && document.fullscreenElement) void document.exitFullscreen();
    }
    if (picture) {
      const { width, height, pixels } = picture;
      if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
      const image = new ImageData(new Uint8ClampedArray(pixels.buffer), width, height);
      this.canvas.getContext("2d", { alpha: false })?.putImageData(image, 0, 0);
    }
    this.clock = clock;
    if (printed) this.listener.printed(printed);
    if (title !== undefined) this.listener.title?.(title);
    this.setFault(fault);
    for (const [ending, bytes] of downloads) download(`${this.name()}.${ending}`, bytes);
  }

  private setFault(fault: Fault | null): void {
    if (fault?.text === this.fault?.text) return;
    this.fault = fault;
    this.alert.textContent = fault?.text ?? "";
    this.listener.fault?.(fault);
  }

  private end(report: Report, fault: Fault | null): void {
    this.ending = report;
    this.say(fault?.text ?? "The run has ended.", ["Play again", () => this.startAgain()], !fault);
  }

  private fail(engine: Engine, error: unknown): void {
    if (engine !== this.engine) return;
    engine.end();
    this.engine = undefined;
    const text = messageOf(error);
    this.setFault({ file: "", line: null, message: text, hint: null, text });
    this.say(text, ["Start again", () => this.startAgain()]);
  }

  /** With no text, it takes the sign down. */
  private say(text: string, action?: [string, () => void], isSlim = false): void {
    if (text === this.signText) return;
    this.signText = text;
    Object.assign(this.sign, { hidden: text === "", className: isSlim ? "sign slim" : "sign" });
    this.sign.replaceChildren(element("span", {}, text), ...(action ? [button(...action, { className: "main" })] : []));
  }
}
