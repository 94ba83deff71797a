// A run as part of an address: `#run=1.` and then JSON, compressed as zlib does and written in base64url.
import { type Content, type Project, type ProjectJson, contentFromJson, contentToJson, fromBase64, toBase64 } from "../project";

const FORMAT = "1";
/** Firefox takes no longer address than 1 MiB. */
const MOST_LETTERS = 1_000_000;
const MOST_BYTES = 64 << 20;

export interface Run {
  /** Each version of the files, after the clock at which it took over. The first is at 0. */
  saves: [number, Project][];
  /** An input file, which has the seed and the params too. */
  input: string;
}

/** `true` is the page's own file of that path, and `null` removes a file. */
type Change = ProjectJson["files"][string] | true | null;

interface RunJson {
  main: string;
  /** Each has what differs from the one before. */
  saves: [clock: number, changes: Record<string, Change>][];
  input: string;
}

/** `packed` is the page's own scene. Its pictures and sounds are left out, since the reader has them. */
export async function encode({ saves, input }: Run, packed?: Project): Promise<string> {
  let before: Project["files"] = new Map();
  const describe = (path: string, content?: Content): Change => {
    if (content === undefined) return null;
    return (typeof content !== "string" && packed?.files.get(path) === content) || contentToJson(content);
  };
  const changes = saves.map(([clock, { files }]): RunJson["saves"][number] => {
    const paths = [...new Set([...before.keys(), ...files.keys()])].filter((path) => before.get(path) !== files.get(path));
    before = files;
    return [clock, Object.fromEntries(paths.map((path) => [path, describe(path, files.get(path))]))];
  });
  const json: RunJson = { main: saves[0]?.[1].main ?? "", saves: changes, input };
  const plain = new Blob([JSON.stringify(json)]);
  const zipped = await new Response(plain.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const text = toBase64(new Uint8Array(zipped)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  if (text.length > MOST_LETTERS || plain.size > MOST_BYTES) {
    throw new Error(`This run is too large for a link: it needs ${(text.length / 1e6).toFixed(1)} MB, and a link holds 1. Use a smaller picture, or download it as a page.`);
  }
  return `${FORMAT}.${text}`;
}

class Refusal extends Error {}

export async function decode(text: string, packed?: Project): Promise<Run> {
  try {
    const [, format, body] = /^(\d+)\.(.*)$/s.exec(text) ?? [];
    if (format && format !== FORMAT) throw new Refusal(`This link has format ${format.slice(0, 9)}, and this page reads format ${FORMAT}.`);
    if (text.length > MOST_LETTERS + 2) throw new Refusal("This link is too large: it is past the limit of 1 MB.");
    return read(JSON.parse(await inflate(body ?? "")), packed);
  } catch (error) {
    throw error instanceof Refusal ? error : new Error("This link is damaged. Perhaps only part of it was copied.");
  }
}

function inflate(text: string): Promise<string> {
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MOST_BYTES) throw new RangeError();
      controller.enqueue(chunk);
    },
  });
  const zipped = new Blob([fromBase64(text.replaceAll("-", "+").replaceAll("_", "/"))]).stream();
  return new Response(zipped.pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit)).text().catch((error) => {
    throw size > MOST_BYTES ? new Refusal(`This link is too large: it unpacks to more than ${MOST_BYTES >> 20} MiB.`) : error;
  });
}

/** A link is anyone's text, so nothing of its shape is taken on trust. */
function read({ main, saves, input }: RunJson, packed?: Project): Run {
  const isPlain = (path: string) => path.split("/").every((part) => !["", ".", ".."].includes(part) && !part.includes("\\"));
  let files = new Map<string, Content>();
  const projects = saves.map(([clock, changes]): [number, Project] => {
    files = new Map(files);
    for (const [path, change] of Object.entries(changes)) {
      const content = change === true ? packed?.files.get(path) : change === null ? null : contentFromJson(change);
      if (!isPlain(path)) throw new TypeError();
      if (content === undefined) throw new Refusal(`This link was made in another page, which has ${path.split("/").at(-1)}.`);
      if (content === null) files.delete(path);
      else files.set(path, content);
    }
    if (!Number.isSafeInteger(clock) || clock < 0 || typeof files.get(main) !== "string") throw new TypeError();
    return [clock, { main, files }];
  });
  if (projects.length === 0 || typeof input !== "string") throw new TypeError();
  return { saves: projects, input };
}
