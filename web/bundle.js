// Bundles the page's scripts into `dist`. `build` runs this, with the script that Emscripten made for the engine.
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const glue = process.argv[2];
if (!glue) throw new Error("run web/build, which gives this the engine's script");

/** @type {[name: string, entry: string, prefix: string][]} */
const bundles = [
  ["worker", "src/worker.ts", readFileSync(glue, "utf8")],
  ["player", "src/player.ts", ""],
  ["playground", "src/playground/main.ts", ""],
];
for (const [name, entry, prefix] of bundles) {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    target: "es2022",
    loader: { ".css": "text", ".html": "text" },
    // xz-decompress asks for this only where there is no ReadableStream.
    external: ["stream/web"],
  });
  const script = prefix + (outputFiles[0]?.text ?? "");
  if (/<\/script|<!--/i.test(script)) throw new Error(`${name}.js has text that would end or hide its element`);
  writeFileSync(`dist/${name}.js`, script);
}
