// Prints a page's size, its time to start, and its speed beside the native program, which $CAROM names.
import { statSync } from "node:fs";
import { endOf, folder, launch, project } from "./test/support.js";
import { spawnSync } from "node:child_process";

const ROUNDS = 3;
const [browser, here] = [await launch(), folder()];
const page = await browser.newPage();
page.setDefaultTimeout(300_000);

for (const args of [["throw"], ["throw", "--editor"]]) {
  const address = here.pack(...args);
  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    await page.goto("about:blank");
    await page.goto(address);
    times.push(await (await page.waitForFunction(() => window.carom?.ticks() > 0 && performance.now())).jsonValue());
  }
  console.log(`${args.join(" ")}: ${(statSync(new URL(address)).size / 1e6).toFixed(2)} MB, first tick after ${Math.min(...times).toFixed(0)} ms`);
}

const lua = here.write("lua/main.lua", "function update() local t = {} for i = 1, 1e5 do t[i % 99 + 1] = (t[i % 97 + 1] or 0) / 2 + i end end");
const bench = (name) => project(`benches/scenes/${name}.lua`);
// A headless page paints only its last frame, so the scene that is timed for its drawing plays in real time.
const scenes = [["physics", bench("pile")], ["physics", bench("tumbler")], ["physics", bench("rocks")], ["script", lua], ["render", bench("discs")]];
await page.setViewportSize({ width: 1280, height: 720 });
for (const [part, scene] of scenes) {
  const [address, key, native, paged] = [here.pack(scene), `${part}_ms`, [], []];
  for (let round = 0; round < ROUNDS; round++) {
    const { stderr } = spawnSync(process.env.CAROM, [scene, ..."--headless --ticks 200 --stats --threads 1".split(" ")], { encoding: "utf8" });
    native.push(JSON.parse(stderr.trim().split("\n").at(-1))[key]);
    await page.goto("about:blank");
    await page.goto(`${address}#ticks=200${part === "render" ? "" : "&headless"}`);
    await page.waitForFunction(() => window.carom);
    await endOf(page);
    paged.push((await page.evaluate(() => window.carom.stats()))[key]);
  }
  console.log(`${scene.split("/").slice(-2).join("/")}, ${part}: ${(Math.min(...paged) / Math.min(...native)).toFixed(2)} times the native time`);
}
await browser.close();
