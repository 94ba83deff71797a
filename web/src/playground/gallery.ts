// The dialog that offers kept work and the bundled scenes.
import { button, element } from "../dom";
import { Engine } from "../engine";
import { type Project, nameOf } from "../project";
import type { Requests } from "../protocol";
import type { Keeper, Work } from "./keep";

type Scene = Requests["gallery"][1][number];

export function projectOf(name: string, text: string, modules: Scene["modules"] = []): Project {
  const main = `pack/${name}/main.lua`;
  return { main, files: new Map([[main, text], ...modules.map(([path, own]) => [`pack/${name}/${path}`, own] as const)]) };
}

export class Gallery {
  private readonly kept = element("section", { className: "kept" });
  private readonly cards = element("div", { className: "cards" });
  readonly dialog = element("dialog", { className: "gallery", ariaLabel: "Open a scene" });

  constructor(
    private readonly module: WebAssembly.Module,
    private readonly scenes: Scene[],
    private readonly keeper: Keeper,
    private readonly packed: Project | undefined,
    private readonly open: (project: Project, work?: Work) => void,
  ) {
    const heading = element("header", {}, element("h1", {}, "Open a scene"), button("Close", () => this.dialog.close()));
    this.dialog.append(heading, this.kept, element("h2", {}, "Start from the gallery"), this.cards);
  }

  private choose(project: Project, work?: Work): void {
    this.dialog.close();
    this.open(project, work);
  }

  async show(): Promise<void> {
    await this.listKept();
    const drawn = this.cards.childElementCount === 0 ? this.drawCards() : undefined;
    this.dialog.showModal();
    await drawn;
  }

  private async listKept(): Promise<void> {
    const rows = (await this.keeper.all().catch(() => [])).map((work) => {
      const name = nameOf(work.project);
      const when = new Date(work.changed).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
      const remove = async () => {
        if (confirm(`Delete ${name} of ${when} for good?`)) await this.keeper.remove(work).then(() => this.listKept());
      };
      const open = button(`${name} · ${when}`, () => this.choose(work.project, work));
      return element("span", {}, open, button("×", remove, { ariaLabel: `Delete ${name} of ${when}`, title: "Delete" }));
    });
    const { packed } = this;
    if (packed) rows.unshift(element("span", {}, button(`${nameOf(packed)} · as this page came`, () => this.choose(packed))));
    this.kept.hidden = rows.length === 0;
    this.kept.replaceChildren(element("h2", {}, "Your work, kept in this browser"), ...rows);
  }

  /** A worker of their own draws the thumbnails, so the scene plays on. */
  private async drawCards(): Promise<void> {
    const canvases = this.scenes.map(({ name, about, text, modules }) => {
      const canvas = element("canvas");
      const card = button("", () => this.choose(projectOf(name, text, modules)));
      card.append(canvas, element("strong", {}, name), element("span", {}, about));
      this.cards.append(card);
      return { name, canvas };
    });
    const engine = new Engine(this.module);
    for (const { name, canvas } of canvases) {
      const { width, height, pixels } = await engine.ask("thumbnail", { name });
      Object.assign(canvas, { width, height });
      canvas.getContext("2d")?.putImageData(new ImageData(new Uint8ClampedArray(pixels.buffer), width, height), 0, 0);
    }
    engine.end();
  }
}
