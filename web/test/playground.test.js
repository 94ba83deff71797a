// The playground, used as a pupil uses it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { deflateSync } from "node:zlib";
import { unzipSync } from "fflate";
import { bodies, downloaded, endOf, errorOf, folder, launch, letTicksPass, open, placeOf, project, report, until } from "./support.js";

const browser = await launch();
const fresh = () => browser.newContext({ viewport: { width: 1280, height: 720 } });
after(() => browser.close());

const FLIGHT = `local ball = Ball { x = 0, y = 300, vx = 0.5 }
function update() if mouse.pressed() then Box { pos = mouse.pos } end end
world { air_friction = 1 }
world.gravity = 0`;
const script = (page) => page.locator(".cm-line").allTextContents().then((lines) => lines.join("\n"));

async function typeAtEnd(page, text) {
  await page.locator(".cm-content").focus();
  await page.keyboard.press("Control+End");
  await page.keyboard.insertText(text);
}

async function addFile(page, name, buffer) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.getByRole("button", { name: "Add a file" }).click()]);
  await chooser.setFiles({ name, mimeType: "application/octet-stream", buffer });
}

test("an edit takes effect in flight, and a link repeats the edited run until the reader takes over", async (t) => {
  const address = folder({ "main.lua": FLIGHT }).pack("game", "--editor");
  const page = await open(t, await fresh(), address);
  await letTicksPass(page, 60);
  await page.mouse.click(...(await placeOf(page, 600, 100)));
  await typeAtEnd(page, ".01");
  await until("the ball falling", async () => (await bodies(page))[0].vy > 0.1);
  await page.keyboard.press("F6");
  await downloaded(page, () => page.keyboard.press("F12"));
  const { dump } = await report(page);
  const { tick, bodies: [ball, box] } = JSON.parse(dump);
  assert(ball.x === tick / 2 && ball.vy < 0.01 * (tick - 59) && box, dump);

  await page.getByRole("button", { name: "Copy link" }).click();
  const link = await page.getByLabel("The link").inputValue();
  const reader = await open(t, await fresh(), `${link}&headless`);
  assert.equal(await endOf(reader), dump);
  assert.equal(await script(reader), `${FLIGHT}.01`);

  const other = await open(t, await fresh(), link);
  await other.getByRole("button", { name: "Take over" }).click();
  await other.getByRole("button", { name: "Take over" }).waitFor({ state: "hidden" });
  await until("the last version", async () => (await bodies(other))[0].vy > 0);
});

test("an error is marked at its line, and names come with their help", async (t) => {
  const page = await open(t, await fresh(), folder({ "main.lua": FLIGHT }).pack("game", "--editor"));
  await typeAtEnd(page, "\nBall { raduis = 3 }");
  assert.match(await errorOf(page), /^main.lua:5: /);
  assert.equal((await page.locator(".cm-lintRange-error").allTextContents()).join(""), "Ball { raduis = 3 }");
  await letTicksPass(page, 3);
  await page.keyboard.press("Control+z");
  await page.waitForFunction(() => window.carom.error() === null);
  await page.keyboard.type("\nBall { boun");
  await page.locator(".help", { hasText: "the mean counts" }).waitFor();
  await page.keyboard.press("Escape");
  await page.keyboard.type("ce = 1 }\nball:pu");
  assert.equal(await page.locator(".cm-tooltip-autocomplete li").first().textContent(), "push");
});

test("work is kept through a closed tab, a bad link and a bad picture, and can be downloaded", async (t) => {
  const [context, here] = [await fresh(), folder({ "main.lua": FLIGHT })];
  const address = here.pack("game", "--editor");
  const first = await open(t, context, address);
  first.once("dialog", (dialog) => dialog.accept("extra"));
  await first.getByRole("button", { name: "Add a module" }).click();
  await first.keyboard.press("Control+a");
  await first.keyboard.insertText("return 33");
  await addFile(first, "hill.svg", readFileSync(project("assets/hills.svg")));
  await first.getByRole("button", { name: "Make it this scene's land" }).click();
  await typeAtEnd(first, "ball.radius = require('extra')");
  await until("the module's value", async () => (await bodies(first))[0].radius === 33);
  const text = await script(first);
  await first.close();

  const bomb = deflateSync(Buffer.alloc(70 << 20, " ")).toString("base64url");
  const cut = readFileSync(project("tests/stored/link-1.txt"), "utf8").slice(0, -9);
  for (const [run, message] of [[cut, "damaged"], [`1.${bomb}`, "too large"], ["2.abc", "format 2"]]) {
    const page = await open(t, context, `${address}#run=${run}`);
    await page.locator(".refusal", { hasText: message }).waitFor();
    assert.equal(await script(page), text);
    await page.close();
  }
  const page = await open(t, context, `${address}#ticks=20`);
  await addFile(page, "hill.svg", Buffer.from("<svg"));
  await page.locator(".refusal", { hasText: "Can't add hill.svg: it is a damaged SVG" }).waitFor();
  const take = (name) => downloaded(page, () => page.getByText("Download", { exact: true }).click().then(() => page.getByRole("button", { name }).click()));
  for (const [name, bytes] of Object.entries(unzipSync(readFileSync(await take("The folder"))))) here.write(`out/${name}`, bytes);
  const native = here.dump("out/game", "--ticks", "20");
  assert.equal(await endOf(page), native);
  const game = await open(t, context, `${pathToFileURL(await take("A page to play"))}#ticks=20`);
  assert.deepEqual([await endOf(game), await game.locator(".cm-editor").count()], [native, 0]);
});

test("with no scene it offers the gallery, by keyboard too", async (t) => {
  const page = await open(t, await fresh(), folder().pack("--editor"));
  await page.getByRole("button", { name: /^pinball/ }).focus();
  await page.keyboard.press("Enter");
  await page.locator(".title", { hasText: /pinball/i }).waitFor();
  await letTicksPass(page, 5);
});

test("the offer to undo a replaced file ends when other work is opened", async (t) => {
  const page = await open(t, await fresh(), folder({ "main.lua": "Ball {}" }).pack("game", "--editor"));
  await addFile(page, "main.lua", Buffer.from("Box {}"));
  const undo = page.getByRole("button", { name: "Undo" });
  await undo.waitFor();
  await page.getByRole("button", { name: "Open", exact: true }).click();
  await page.getByRole("button", { name: /^pinball/ }).click();
  await undo.waitFor({ state: "hidden" });
});

test("a link and kept work of format 1 open whole", async (t) => {
  const [context, address] = [await fresh(), folder().pack("--editor")];
  const page = await open(t, context, `${address}#run=${readFileSync(project("tests/stored/link-1.txt"), "utf8").trim()}&headless`);
  const { tick, bodies: [ball] } = JSON.parse(await endOf(page));
  assert.deepEqual([tick, ball.radius, ball.x], [20, 12, 110]);
  // Listing the kept work makes its store.
  await page.getByRole("button", { name: "Open", exact: true }).click();
  await page.getByRole("button", { name: /^pinball/ }).waitFor();
  await page.keyboard.press("Escape");
  await page.evaluate(async (work) => {
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    await done((await done(indexedDB.open("carom-playground"))).transaction("work", "readwrite").objectStore("work").put(work, "stored"));
  }, JSON.parse(readFileSync(project("tests/stored/work-1.json"), "utf8")));
  await page.getByRole("button", { name: "Open", exact: true }).click();
  await page.getByRole("button", { name: /^homework/ }).click();
  await letTicksPass(page, 1);
  assert.equal((await bodies(page))[0].radius, 31);
});

async function drag(page, from, to, held = 0) {
  await page.mouse.move(...(await placeOf(page, ...from)));
  await page.mouse.down();
  await page.mouse.move(...(await placeOf(page, ...to)), { steps: 3 });
  await page.waitForTimeout(held);
  await page.mouse.up();
}

test("a dragged box has just its literals rewritten in the editor, until that is undone", async (t) => {
  const text = "-- Étagère\nBox { x = 400, y=300, fixed = true } -- x = 400";
  const page = await open(t, await fresh(), folder({ "main.lua": text }).pack("game", "--editor"));
  await letTicksPass(page, 2);
  await page.keyboard.press("F6");
  await drag(page, [400, 300], [460, 250]);
  await until("the box's new place", async () => (await bodies(page))[0].x !== 400);
  assert.equal(await script(page), text.replace("x = 400, y=300", "x = 460, y=250"));
  await page.keyboard.press("Control+z");
  await until("its old place", async () => (await bodies(page))[0].x === 400);
  assert.equal(await script(page), text);
});

test("a shot is aimed off a wall into a basket", async (t) => {
  const text = readFileSync(project("tests/bank_shot.lua"), "utf8");
  const here = folder({ "main.lua": text });
  const [{ x, y }] = JSON.parse(here.dump("game", "--ticks", "180")).bodies;
  const page = await open(t, await browser.newContext({ viewport: { width: 1500, height: 900 } }), here.pack("game", "--editor"));
  await letTicksPass(page, 2);
  await page.keyboard.press("F6");
  // To the start of the timeline.
  const canvas = await page.locator(".stage canvas").boundingBox();
  await page.mouse.click(canvas.x + 155, canvas.y + canvas.height - 8);
  await page.keyboard.press("F9");
  // A drag finds nothing until the path is there. The search goes on while it is held, and the next drag would start it again.
  let [patience, deadline] = [2000, 0];
  await until("an aim", async () => {
    if (Date.now() > deadline) {
      await drag(page, [x, y], [620, 385], patience / 2);
      deadline = Date.now() + (patience *= 2);
    }
    return (await script(page)) !== text;
  });
  here.write("game/main.lua", await script(page));
  assert.match(here.carom("game", "--headless", "--ticks", "200"), /basket off the wall/);
});
