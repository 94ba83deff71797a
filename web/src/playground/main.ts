// The playground: the script in an editor beside the running scene. An edit is a save.
import { addStyle, button, chooseFiles, element, embedded, messageOf, onDrop } from "../dom";
import { Engine } from "../engine";
import { type Content, type Project, folderOf, nameOf, withFile } from "../project";
import type { Fault, Rewrite, Vocabulary } from "../protocol";
import { type Launch, Stage } from "../stage";
import { addressOptions, start } from "../start";
import { downloadFolder, downloadPage } from "./downloads";
import { Editor } from "./editor";
import { Gallery, projectOf } from "./gallery";
import * as imports from "./imports";
import { Keeper, type Work } from "./keep";
import * as link from "./link";
import { Log, Notes } from "./notes";
import css from "./playground.css";

/** Milliseconds with no typing after which an edit is saved. */
const PAUSE = 300;

class Playground {
  readonly notes = new Notes();
  private readonly log = new Log();
  private readonly stage: Stage;
  private readonly editor: Editor;
  private readonly heading = element("span", { className: "title" });
  private readonly faultLine = button("", () => this.editor.goToFault(), { className: "fault", hidden: true });
  private project: Project = projectOf("scene", "");
  /** The timer of a save that waits for a pause in the typing. */
  private pendingSave?: number;

  constructor(module: WebAssembly.Module, vocabulary: Vocabulary, private readonly keeper: Keeper, private readonly packed?: Project) {
    this.stage = new Stage(module, true, {
      printed: (text) => this.log.add(text),
      fault: (fault) => this.showFault(fault),
      rewrite: (rewrite) => this.rewrite(rewrite),
      title: (title) => this.heading.textContent === title || (this.heading.textContent = title),
    });
    this.editor = new Editor(vocabulary, {
      edited: (path, text) => this.change(withFile(this.project, path, text), PAUSE),
      removed: (path) => this.replaceFile(path, undefined, "Removed the file."),
      addModule: () => this.addModule(),
    });
    onDrop((files) => this.attempt(() => this.addFiles(files)));
    addEventListener("keydown", (event) => {
      const isSave = (event.ctrlKey || event.metaKey) && event.key === "s";
      // Carom's own keys work from the editor too. F5 would otherwise reload the page.
      const isOurs = /^F([1-35-9]|10|12)$/.test(event.key) && event.target !== this.stage.canvas;
      if (isSave) this.saveNow();
      if (isOurs) this.stage.canvas.dispatchEvent(new KeyboardEvent("keydown", { code: event.code, key: event.key }));
      if (isSave || isOurs) event.preventDefault();
    });
    addEventListener("keyup", ({ code, key, target }) => {
      if (/^F\d/.test(key) && target !== this.stage.canvas) this.stage.canvas.dispatchEvent(new KeyboardEvent("keyup", { code, key }));
    });
  }

  layOut(gallery: Gallery): void {
    addStyle(css);
    const action = (label: string, title: string, act: () => Promise<void> | void) => button(label, () => this.attempt(act), { title });
    const tools = [
      action("Open", "Your kept work, and the gallery", () => gallery.show()),
      action("Add a file", "A picture, a photo, a sound or a module. You can also drop one on the page.", () =>
        chooseFiles(imports.ACCEPTED, (files) => this.attempt(() => this.addFiles(files))),
      ),
      this.downloadMenu(),
      Object.assign(action("Copy link", "A link to this very run", () => this.copyLink()), { className: "main" }),
    ];
    if (document.fullscreenEnabled) tools.splice(2, 0, action("Full screen", "The scene alone", () => this.stage.toggleFullScreen()));
    const header = element("header", {}, element("strong", {}, "Carom"), this.heading, element("nav", {}, ...tools));
    const code = element("section", { className: "code" }, this.editor.element, this.faultLine, this.log.element);
    document.body.append(element("div", { className: "playground" }, header, code, this.stage.element), this.notes.element, gallery.dialog);
  }

  private downloadMenu(): HTMLElement {
    const menu = element("details", { className: "menu" }, element("summary", {}, "Download"));
    const item = (label: string, act: () => Promise<void> | void) => button(label, () => ((menu.open = false), this.attempt(act)));
    const page = item("A page to play", () => downloadPage(this.project, this.heading.textContent ?? ""));
    const folder = item("The folder, as a zip", () => downloadFolder(this.project));
    menu.append(element("div", {}, page, folder, item("A recording of this run", () => this.stage.downloadRecording())));
    menu.onkeydown = ({ key }) => key === "Escape" && (menu.open = false);
    addEventListener("pointerdown", ({ target }) => menu.contains(target as Node) || (menu.open = false));
    return menu;
  }

  attempt(act: () => Promise<void> | void): void {
    new Promise((resolve) => resolve(act())).catch((error) => this.notes.refuse(messageOf(error)));
  }

  /** Nothing is kept until it is changed, and then never over other work. */
  open(launch: Launch, work?: Work): void {
    clearTimeout(this.pendingSave);
    this.pendingSave = undefined;
    this.project = launch.saves?.at(-1)?.[1] ?? launch.project;
    this.heading.textContent = nameOf(this.project);
    this.keeper.turnTo(work);
    this.log.clear();
    this.notes.withdrawOffers();
    this.editor.open(this.project);
    this.stage.open(launch);
  }

  async openLink(text: string, address: Launch["address"]): Promise<void> {
    const { saves: [first, ...saves], input } = await link.decode(text, this.packed);
    if (first) this.open({ project: first[1], saves, address, recording: ["the link", input] });
  }

  private change(project: Project, delay = 0): void {
    this.project = project;
    this.editor.follow(project);
    forgetLink();
    this.keeper.keep(project).catch((error) => {
      this.notes.refuse(`This browser can't keep your work, so download it before you leave. (${messageOf(error)})`);
    });
    clearTimeout(this.pendingSave);
    this.pendingSave = window.setTimeout(() => this.saveNow(), delay);
  }

  private rewrite({ path, old, new: text }: Rewrite): string | null {
    if (this.project.files.get(path) !== old) return "the script has been edited since, and that edit is kept.";
    this.editor.show(path);
    this.change(withFile(this.project, path, text));
    return null;
  }

  private saveNow(): void {
    if (this.pendingSave === undefined) return;
    clearTimeout(this.pendingSave);
    this.pendingSave = undefined;
    this.stage.save(this.project);
  }

  private showFault(fault: Fault | null): void {
    this.editor.mark(fault);
    const text = fault?.line ? `${fault.file}:${fault.line}: ${fault.message}` : fault?.message;
    Object.assign(this.faultLine, { hidden: !fault, textContent: text ?? "" });
  }

  private replaceFile(path: string, content: Content | undefined, note: string): void {
    const old = this.project.files.get(path);
    this.change(withFile(this.project, path, content));
    this.notes.say(note, ["Undo", () => this.change(withFile(this.project, path, old))]);
  }

  private addModule(): void {
    const name = prompt("The module's name, as require takes it:", "helpers")?.trim().replace(/\.lua$/, "");
    if (!name) return;
    if (!/^[\p{L}\p{N}_-]+([./][\p{L}\p{N}_-]+)*$/u.test(name)) return this.notes.refuse("A module's name has only letters, digits, - and _, with a dot after a folder.");
    const path = `${folderOf(this.project)}${name.replaceAll(".", "/")}.lua`;
    if (!this.project.files.has(path)) this.change(withFile(this.project, path, `-- Use this with: require("${name}")\nlocal M = {}\n\nreturn M\n`));
    this.editor.show(path);
    this.editor.focus();
  }

  private async addFiles(files: File[]): Promise<void> {
    for (const file of files) {
      const { kind, content, scene } = await imports.read(file, this.stage.module);
      const path = folderOf(this.project) + file.name;
      if (kind === "recording") {
        this.stage.open({ project: this.project, address: [], recording: [file.name, content] });
      } else if (this.project.files.has(path)) {
        this.replaceFile(path, content, `Replaced ${file.name}.`);
      } else {
        this.change(withFile(this.project, path, content));
        this.notes.say(`Added ${file.name}.`, ...(scene ? this.usesOf(file.name, content, scene) : []));
      }
    }
  }

  private usesOf(name: string, picture: Content, scene: string): [string, () => void][] {
    const addLand = () => {
      const { main, files } = this.project;
      const quoted = `"${name.replace(/[\\"\n]/g, "\\$&")}"`;
      this.editor.show(main);
      this.change(withFile(this.project, main, `${String(files.get(main)).trimEnd()}\n\nLand { image = ${quoted}, fit = true }\n`));
    };
    const startAfresh = () => {
      const project = withFile(projectOf("drawing", scene), `pack/drawing/${name}`, picture);
      this.open({ project, address: [] });
      this.change(project);
    };
    return [["Make it this scene's land", addLand], ["Start a new scene on it", startAfresh]];
  }

  private async copyLink(): Promise<void> {
    this.saveNow();
    const { recording, saves, versions } = await this.stage.report();
    const run: link.Run = { saves: saves.map(([clock, id]) => [clock, versions[id] ?? this.project]), input: recording };
    // A version that hasn't run, because it has an error, comes last.
    const end = Number(/(\d+) [^\n]*\n$/.exec(recording)?.[1] ?? 0);
    if (run.saves.at(-1)?.[1] !== this.project) run.saves.push([run.saves.length > 0 ? end : 0, this.project]);
    const address = `${location.href.split("#")[0]}#run=${await link.encode(run, this.packed)}`;
    const field = element("input", { value: address, readOnly: true, ariaLabel: "The link", onfocus: () => field.select() });
    const isCopied = await navigator.clipboard?.writeText(address).then(() => true, () => false);
    const reach = location.protocol === "file:" ? " It works on this computer only, until the page is on the web." : "";
    this.notes.say((isCopied ? "Copied a link to this run." : "Copy this link.") + reach, field);
  }
}

/** Once a link's run is edited, a reload of the tab should bring back the edits. */
function forgetLink(): void {
  if (addressOptions().some(([name]) => name === "run")) history.replaceState(null, "", location.href.split("#")[0]);
}

function checksum(text: string): string {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
  return String(hash);
}

void start(async (module, packed) => {
  const engine = new Engine(module);
  const [vocabulary, scenes] = await Promise.all([engine.ask("vocabulary", {}), engine.ask("gallery", {})]);
  engine.end();
  const keeper = new Keeper(checksum(embedded("scene")));
  const playground = new Playground(module, vocabulary, keeper, packed);
  const gallery = new Gallery(module, scenes, keeper, packed, (project, work) => {
    forgetLink();
    playground.open({ project, address: [] }, work);
  });
  playground.layOut(gallery);

  const openAddress = async () => {
    const address = addressOptions().filter(([name]) => name !== "run");
    const run = new Map(addressOptions()).get("run");
    try {
      if (run !== undefined) return await playground.openLink(run, address);
    } catch (error) {
      playground.notes.refuse(`${messageOf(error)} Your own work is as it was.`);
    }
    const work = (await keeper.all().catch(() => [])).find(({ isOwn }) => isOwn);
    playground.open({ project: work?.project ?? packed ?? projectOf("starter", scenes[0]?.text ?? ""), address }, work);
    if (!work && !packed && run === undefined) playground.attempt(() => gallery.show());
  };
  addEventListener("hashchange", () => void openAddress());
  await openAddress();
});
