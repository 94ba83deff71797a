// Reads a file that the user has dropped or chosen, and makes sure that it is whole before the project gets it.
import { messageOf } from "../dom";
import { Engine } from "../engine";
import type { Content } from "../project";

const MOST_BYTES = 32 << 20;
const PICTURE_ENDINGS = "png jpg jpeg gif bmp webp svg svgz ase aseprite".split(" ");
/** Those of the files that are taken as they are. */
const OTHER_ENDINGS = "input wav mp3 ogg flac ttf otf tmx tmj tsx tsj tx tj json txt csv tsv".split(" ");
/** With the two types, a tablet offers its camera. */
export const ACCEPTED = ["image/png", "image/jpeg", ...["lua", ...PICTURE_ENDINGS, ...OTHER_ENDINGS].map((ending) => `.${ending}`)].join();

export interface Imported {
  kind: "picture" | "recording" | "other";
  content: Content;
  /** For a picture, a whole scene that makes it solid. */
  scene?: string;
}

export async function read(file: File, module: WebAssembly.Module): Promise<Imported> {
  try {
    if (file.size > MOST_BYTES) throw new Error(`it is past the limit of ${MOST_BYTES >> 20} MiB for a file in the playground`);
    const content = new Uint8Array(await file.arrayBuffer());
    const ending = file.name.split(".").at(-1)?.toLowerCase() ?? "";
    if (ending === "lua") return { kind: "other", content: readText(content) };
    if (OTHER_ENDINGS.includes(ending)) return { kind: ending === "input" ? "recording" : "other", content };
    // A worker of its own, since a picture may take all of one's memory.
    const engine = new Engine(module);
    const checked = engine.ask("check_picture", { name: file.name, content: engine.numberOf(content) });
    return { kind: "picture", content, ...(await checked.finally(() => engine.end())) };
  } catch (error) {
    throw new Error(`Can't add ${file.name}: ${messageOf(error)}.`, { cause: error });
  }
}

function readText(bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    throw new Error("it is not saved as UTF-8");
  }
}
