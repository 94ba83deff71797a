// Bundles the page's scripts into `dist`. `build` runs this, with the script that Emscripten made for the engine.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const glue = process.argv[2];
if (!glue) throw new Error("run web/build, which gives this the engine's script");

/**
 * A comment with the licences of the packages that these files belong to, since each asks that a copy go with its code.
 * @param {string[]} files
 */
function licences(files) {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const texts = [...folders].sort().map((folder) => {
    const { name, license, author } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const file = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
    return `${name}\n${file ? readFileSync(`${folder}/${file}`, "utf8") : `${license}, by ${author?.name ?? author}`}`;
  });
  return `/*\n${texts.join("\n").replaceAll("*/", "* /")}*/\n`;
}

/** @type {[name: string, entry: string, prefix: string][]} */
const bundles = [
  ["worker", "src/worker.ts", readFileSync(glue, "utf8")],
  ["player", "src/player.ts", ""],
  ["playground", "src/playground/main.ts", ""],
];
for (const [name, entry, prefix] of bundles) {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    metafile: true,
    target: "es2022",
    loader: { ".css": "text", ".html": "text" },
    // xz-decompress imports Node's streams, and uses them only where there is no ReadableStream.
    alias: { "stream/web": "data:text/javascript," },
  });
  const script = prefix + (outputFiles[0]?.text ?? "") + licences(Object.keys(metafile.inputs));
  if (/<\/script|<!--/i.test(script)) throw new Error(`${name}.js has text that would end or hide its element`);
  writeFileSync(`dist/${name}.js`, script);
}
