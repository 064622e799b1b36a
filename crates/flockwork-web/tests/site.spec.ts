import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

import { expect } from "@playwright/test";
import { zipSync } from "fflate";

import { command, ROOT, test } from "./support";

const STORED_LINK = readFileSync(`${ROOT}/crates/flockwork-scenario/tests/fixtures/playground.link`, "utf8").trim();

test("it opens on a flying flock within 3 MB of gzip, and the gallery has every scenario", async ({
  page,
  context,
  site,
}) => {
  const loaded = new Set<string>();
  context.on("request", (it) => loaded.add(new URL(it.url()).pathname.replace(/\/$/, "/index.html")));
  await page.goto("/");
  await expect(page.locator("#tick")).toHaveText(/tick [1-9]\d/);
  await expect(site.editor).toContainText("Starlings");
  const size = [...loaded].reduce((sum, path) => sum + gzipSync(readFileSync(`${ROOT}/target/web${path}`)).length, 0);
  console.log(`The first load is ${size} bytes.`);
  expect([...loaded].join()).toContain(".wasm");
  expect(size).toBeLessThanOrEqual(3e6);

  await page.click("#pause");
  await page.click("#open-gallery");
  const rows = command("list")
    .split("\n")
    .filter((it) => it && !it.startsWith("bench-"));
  await expect(page.locator("#built-ins a")).toHaveText(rows.map((it) => it.replace(/ +/, "")));
  for (const source of await page
    .locator("#built-ins img")
    .evaluateAll((all) => all.map((it) => it.getAttribute("src")))) {
    expect((await page.request.get(source ?? "")).headers()["content-type"]).toBe("image/png");
  }
});

test("a stored link opens with its text and its file", async ({ page }) => {
  await page.goto(`/#${STORED_LINK}`);
  await expect(page.locator("#count")).toHaveText("5 boids");
  await expect(page.locator(".cm-content")).toContainText("# kept ✓");
  await expect(page.locator("#files li")).toHaveText("wall.obj ×");
});

test("names and comments in a link stay text", async ({ page, site }) => {
  const name = "<img src=x id=markup>";
  await site.open(`# ${name}\nflocks."${name}".spawn.count = 3\ntargets."${name}2".position = [0, 0, 0]\n`, {
    [name]: Uint8Array.of(1),
  });
  await page.getByLabel("Sliders").check();
  await expect(page.locator("#settings")).toContainText(name);
  await expect(page.locator("#metric")).toContainText(`${name}2`);
  await page.getByLabel("Scenario", { exact: true }).check();
  await site.append(`world."${name}" = 1`);
  await expect(site.problem).toContainText(name);
  await expect(page.locator("#files")).toContainText(name);
  await expect(page.locator("#markup")).toHaveCount(0);
});

test("a world past the limits, and a damaged link, are refused with a message", async ({ page, site }) => {
  await site.visit("flocks.a.spawn.count = 200001");
  await expect(site.problem).toContainText("200,001 boids is past the playground's limit of 200,000");
  await site.visit("flocks.a = {}\nevents = { at = 0.1, spawn = { flock = 'a', count = 250000 } }");
  await expect(site.problem).toContainText("250,000 boids is past");
  const swollen = Buffer.from(zipSync({ "a.toml": new Uint8Array(40 << 20) })).toString("base64url");
  const sizeless = Buffer.from(zipSync({ "b.toml": Buffer.from("flocks.b = {}") }));
  sizeless.writeUInt32LE(0, sizeless.lastIndexOf("PK\x01\x02") + 24);
  const crossed = Buffer.from(zipSync({ "c.obj": Buffer.from("v 1 2 3"), "c.toml": Buffer.from("# first") }));
  crossed.writeUInt32LE(0, crossed.lastIndexOf("PK\x01\x02") + 42);
  for (const [fragment, message] of [
    [`zip=${crossed.toString("base64url")}`, "c.toml is damaged"],
    [`zip=${sizeless.toString("base64url")}`, "b.toml is damaged"],
    [`zip=${swollen}`, "past the playground's limit"],
    [`zip=${swollen.slice(0, 99)}`, "damaged"],
    [STORED_LINK.replace("VshOLShR", "VshOLShS"), "stored.toml is damaged"],
    ["name=flok", "no scenario named flok"],
    ["draft=1", "another browser"],
  ] as const) {
    await page.goto(`/#${fragment}`);
    await expect(page.locator("#notice")).toContainText(message);
  }
});

test("the page answers while a world hangs, and that can be stopped", async ({ page, site }) => {
  await site.visit("world.settle.ticks = 1000000\nflocks.a = { spawn.count = 20000, cohesion = {} }\n");
  await expect(page.locator("#busy")).toBeVisible();
  await site.editor.fill("flocks.a.spawn.count = 7");
  await expect(site.editor).toHaveText("flocks.a.spawn.count = 7");
  await page.click("#stop");
  await expect(site.problem).toContainText("stopped");
  await page.click("#restart");
  await expect(page.locator("#count")).toHaveText("7 boids");
});

for (const [lack, script] of [
  ["WebGL", "HTMLCanvasElement.prototype.getContext = () => null"],
  ["SIMD", "WebAssembly.validate = () => false"],
  ["WebAssembly", "delete window.WebAssembly"],
] as const) {
  test(`a browser without ${lack} is told so`, async ({ site: { page } }) => {
    await page.addInitScript(script);
    await page.goto("/");
    await expect(page.locator("#notice")).toContainText(new RegExp(`has no .*${lack}`));
  });
}

test("the manual has a search, and each of its scenarios opens in the playground", async ({ page, site }) => {
  for (const name of readdirSync(`${ROOT}/docs`).filter((it) => it.endsWith(".md"))) {
    const html = readFileSync(`${ROOT}/target/web/manual/${name.replace(".md", ".html")}`, "utf8");
    expect(html.match(/index\.html#zip=/g)?.length, name).toBe(
      readFileSync(`${ROOT}/docs/${name}`, "utf8").match(/^```toml/gm)?.length,
    );
  }
  await page.goto("/manual/index.html?search=spire");
  await page.locator("#mdbook-searchresults a", { hasText: "murmuration" }).first().click();
  await page.getByRole("link", { name: "Open in the playground" }).click();
  await expect(page.locator("#count")).toHaveText("3,000 boids");
  await expect(site.problem).toBeHidden();
});
