// Packs scenes with the real program, and opens the pages from disk in real Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const project = (name) => fileURLToPath(new URL(`../../${name}`, import.meta.url));
const CAROM = process.env.CAROM ?? project("target/debug/carom");
const onPath = (name) => process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, name)).find(existsSync);

export function launch() {
  const executablePath = process.env.CHROMIUM ?? onPath("chromium");
  assert(executablePath, "these tests need chromium on the PATH, or its place in $CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

const root = mkdtempSync(path.join(tmpdir(), "carom-page-"));
process.on("exit", () => rmSync(root, { recursive: true }));

/** A folder with these files in `game`. */
export function folder(files = {}) {
  const place = mkdtempSync(path.join(root, "t"));
  const write = (name, content) => {
    mkdirSync(path.dirname(path.join(place, name)), { recursive: true });
    writeFileSync(path.join(place, name), content);
    return path.join(place, name);
  };
  for (const [name, content] of Object.entries(files)) write(`game/${name}`, content);
  const carom = (...args) => execFileSync(CAROM, args, { cwd: place, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
  let pages = 0;
  return {
    place,
    write,
    carom,
    dump: (...args) => carom(...args, "--headless", "--dump", "-").replace(/^[^]*?(?=\{"format")/, ""),
    /** Gives the page's address. */
    pack: (...args) => {
      const name = `page-${++pages}.html`;
      carom("pack", ...args, "-o", name);
      return pathToFileURL(path.join(place, name)).href;
    },
  };
}

/** A tab that fails the test if the page throws, or asks for anything but itself. */
export async function open(test, context, address) {
  const page = await context.newPage();
  const troubles = [];
  page.setDefaultTimeout(90_000);
  page.printed = [];
  page.on("console", (message) => page.printed.push(message.text()));
  page.on("pageerror", (error) => troubles.push(error.stack));
  page.on("request", (request) => /^(blob|data):/.test(request.url()) || request.isNavigationRequest() || troubles.push(request.url()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(troubles, []);
  });
  await page.goto(address);
  await page.locator("#loading").waitFor({ state: "detached" });
  return page;
}

const valueOf = async (handle) => (await handle).jsonValue();
export const endOf = (page) => valueOf(page.waitForFunction(() => window.carom.dump() ?? window.carom.error()));
export const errorOf = (page) => valueOf(page.waitForFunction(() => window.carom.error()));
export const report = (page) => page.evaluate(async () => ({ ...(await window.carom.report()), versions: undefined }));

/** There is no dump while a save is being taken in. */
export async function bodies(page) {
  let dump;
  await until("a dump", async () => (dump = (await report(page)).dump));
  return JSON.parse(dump).bodies;
}

export async function letTicksPass(page, count) {
  const start = await page.evaluate(() => window.carom.ticks());
  await page.waitForFunction((end) => window.carom.ticks() >= end, start + count);
}

export async function until(what, holds) {
  for (const start = Date.now(); !(await holds()); await new Promise((resolve) => setTimeout(resolve, 30))) {
    assert(Date.now() - start < 90_000, `never saw ${what}`);
  }
}

/** Where a point of a scene of that size is in the tab. */
export async function placeOf(page, x, y, [width, height] = [800, 600]) {
  const box = await page.locator(".stage canvas").boundingBox();
  const scale = Math.min(box.width / width, box.height / height);
  return [box.x + (box.width - width * scale) / 2 + x * scale, box.y + (box.height - height * scale) / 2 + y * scale];
}

export async function downloaded(page, act) {
  const [download] = await Promise.all([page.waitForEvent("download"), act()]);
  const place = path.join(mkdtempSync(path.join(root, "d")), download.suggestedFilename());
  await download.saveAs(place);
  return place;
}
