// A packed game, played as a user plays it.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { after, test } from "node:test";
import { bodies, downloaded, endOf, errorOf, folder, launch, letTicksPass, open, placeOf, project, report, until } from "./support.js";

const browser = await launch();
const context = await browser.newContext({ viewport: { width: 800, height: 600 } });
after(() => browser.close());

const GAME = `world.gravity = param("gravity", 0.4)
walls { left = true, right = true, bottom = true }
local ball = Ball { x = 200, y = 580, bounce = 0 }
function update()
  if keys.pressed("space") then ball.vy = -10 sound.tone { ticks = 30 } end
  if mouse.pressed("right") then Box { pos = mouse.pos } end
  ball.radius = ball.radius + mouse.wheel
end`;

test("every gallery scene gives the native dump", async (t) => {
  const here = folder();
  const scenes = readdirSync(project("scripts")).filter((name) => name.endsWith(".lua")).map((name) => name.replace(".lua", ""));
  for (const scene of [...scenes, project("tests/golden/busy.lua"), project("tests/cases/lua/same-bits.lua")]) {
    const page = await open(t, context, `${here.pack(scene)}#ticks=150&seed=7&headless`);
    assert.equal(await endOf(page), here.dump(scene, "--ticks", "150", "--seed", "7"), scene);
    await page.close();
  }
});

test("keys, the pointer and the wheel are recorded, and play on the desktop and in another page", async (t) => {
  const here = folder({ "main.lua": GAME });
  const address = here.pack("game");
  const page = await open(t, context, `${address}#set=gravity:0.2`);
  await letTicksPass(page, 2);
  await page.mouse.move(200, 580);
  await page.mouse.down();
  await page.mouse.move(400, 300, { steps: 8 });
  await letTicksPass(page, 3);
  await page.mouse.up();
  await page.mouse.click(600, 100, { button: "right" });
  await page.mouse.wheel(0, -200);
  await page.keyboard.press("Space");
  await letTicksPass(page, 20);
  const { recording, dump } = await report(page);
  const [ball, box] = JSON.parse(dump).bodies;
  assert(ball.x > 300 && ball.radius === 22 && box.x === 600 && recording.includes("keydown space"), dump + recording);
  assert.equal(here.dump("game", "--input", here.write("a.input", recording)), dump);
  const again = await open(t, context, `${address}#headless&input=${encodeURIComponent(recording)}`);
  assert.equal(await endOf(again), dump);
});

test("the platformer is played to its end with the native bits", async (t) => {
  const [here, input] = [folder(), project("tests/gallery/lantern.input")];
  const page = await open(t, context, `${here.pack("lantern")}#headless&input=${encodeURIComponent(readFileSync(input, "utf8"))}`);
  assert.equal(await endOf(page), here.dump("lantern", "--input", input));
});

test("typed text and a gamepad reach the scene, and saved data outlives the tab", async (t) => {
  const script = `print("had " .. tostring(scene.saved.typed) .. " " .. scene.read("data/a.json", "json").n)
    function update()
      if keys.text ~= "" then scene.saved.typed = keys.text end
      if Gamepad():pressed("b") then print("b at " .. Gamepad():axis("left_y")) end
    end`;
  const address = folder({ "main.lua": script, "data/a.json": '{"n": 7}' }).pack("game");
  const page = await open(t, context, address);
  const printed = (tab, text) => until(text, () => tab.printed.join("\n").includes(text));
  await printed(page, "had nil 7");
  await page.keyboard.press("Shift+Q");
  await page.evaluate(() => {
    const buttons = Array.from({ length: 17 }, (_, index) => ({ pressed: index === 1, value: Number(index === 1) }));
    navigator.getGamepads = () => [{ index: 0, connected: true, mapping: "standard", buttons, axes: [0, -1, 0, 0] }];
    window.dispatchEvent(new Event("gamepadconnected"));
  });
  await printed(page, "b at -1.0");
  await letTicksPass(page, 30);
  await page.close();
  await printed(await open(t, context, address), "had Q 7");
});

test("a finger drags a body, on a sharp picture that follows the window's size", async (t) => {
  const tablet = await browser.newContext({ viewport: { width: 400, height: 300 }, deviceScaleFactor: 2, hasTouch: true });
  const page = await open(t, tablet, folder({ "main.lua": GAME }).pack("game"));
  await letTicksPass(page, 2);
  const screen = await tablet.newCDPSession(page);
  for (const [type, x, y] of [["touchStart", 200, 580], ["touchMove", 500, 200]]) {
    const [left, top] = await placeOf(page, x, y);
    await screen.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x: left, y: top }] });
    await letTicksPass(page, 10);
  }
  const [ball] = await bodies(page);
  assert(ball.held && Math.abs(ball.x - 500) < 2, JSON.stringify(ball));
  await page.keyboard.press("F6");
  await page.setViewportSize({ width: 500, height: 300 });
  await page.waitForFunction(() => document.querySelector("canvas").width === 1000);
});

test("time is rewound, and a screenshot is a download", async (t) => {
  const page = await open(t, context, folder({ "main.lua": "Ball { y = 0 } function draw() print(world.tick) end" }).pack("game"));
  await letTicksPass(page, 60);
  await page.keyboard.press("F6");
  const picture = readFileSync(await downloaded(page, () => page.keyboard.press("F12")));
  assert.equal(picture.toString("latin1", 1, 4), "PNG");
  await page.mouse.click(165, 592);
  await page.keyboard.press("F6");
  const ticks = () => page.printed.join("\n").split("\n").map(Number);
  await until("a tick that had run before", () => ticks().some((tick, index, all) => tick < all[index - 1] - 30));
});

test("sound starts after a gesture", async (t) => {
  const page = await open(t, context, folder({ "main.lua": GAME }).pack("game"));
  await page.evaluate(() => {
    const { start } = AudioBufferSourceNode.prototype;
    AudioBufferSourceNode.prototype.start = function (when) {
      window.loudest = Math.max(window.loudest ?? 0, ...this.buffer.getChannelData(0));
      start.call(this, when);
    };
  });
  await letTicksPass(page, 2);
  await page.keyboard.press("Space");
  await page.waitForFunction(() => window.loudest > 0.05);
});

test("a loop, a flood or an error shows its line, and F5 starts again", async (t) => {
  const bombs = [
    ["while true do pcall(function() while true do end end) end", "time limit", 0.2],
    ["local function f() return f() end f()", "time limit", 0.2],
    ["for _ = 1, math.huge do end", "time limit", 0.2],
    ["print(('a'):rep(300):find(('a*'):rep(20) .. 'b'))", "time limit", 0.2],
    ["local t = {} while true do t[#t + 1] = ('x'):rep(1e6) .. #t end", "512 MiB", 60],
    ["local function f() return 1 + f() end f()", "stack overflow", 60],
    ["local function f() ('a'):gsub('a', f) end f()", "stack overflow", 60],
    ["Ball { raduis = 3 }", "did you mean 'radius'", 60],
  ];
  const cases = bombs.map(([code], index) => `if param("bomb", 0) == ${index + 1} and world.tick == 3 then ${code} end`);
  const address = folder({ "main.lua": `function update()\n${cases.join("\n")}\nend` }).pack("game");
  for (const [index, [, message, timeout]] of bombs.entries()) {
    const page = await open(t, context, `${address}#set=bomb:${index + 1}&timeout=${timeout}`);
    const error = await errorOf(page);
    assert(error.startsWith(`main.lua:${index + 2}: `) && error.includes(message), error);
    await page.keyboard.press("F5");
    await page.waitForFunction(() => window.carom.ticks() > 2);
    await page.close();
  }
});

test("a stuck built-in function ends the worker, and the tab answers", async (t) => {
  const stuck = "function update() if world.tick == 99 then ('a'):rep(2e7):find(('a'):rep(1e7) .. 'b', 1, true) end end";
  const page = await open(t, context, `${folder({ "main.lua": stuck }).pack("game")}#timeout=0.2`);
  assert.match(await errorOf(page), /time limit/);
  await page.getByRole("button", { name: "Start again" }).click();
  await page.waitForFunction(() => window.carom.error() === null && window.carom.ticks() > 0);
});

test("a user's text stays text, and a wrong option is named", async (t) => {
  const title = "</title></script><img src=x onerror=alert(1)> & @@player@@";
  const here = folder({ "main.lua": `scene { title = ${JSON.stringify(title)} } -- </script><!--`, "<b>.lua": "" });
  for (const address of [here.pack("game"), here.pack("game", "--editor")]) {
    const page = await open(t, context, `${address}#ticks=1`);
    assert.match(await endOf(page), /"tick": 1/);
    assert.deepEqual([await page.title(), await page.locator("img[src=x], b").count()], [title, 0]);
    await page.goto(`${address}#tics=<b>`);
    assert.match(await errorOf(page), /'tics=<b>'.*did you mean 'ticks'/);
  }
});
