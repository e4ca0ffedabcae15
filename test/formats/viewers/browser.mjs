// Headless Chromium for the tests. The packages are installed under the build directory.
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const BUILD = resolve(process.env.LAPSE_BUILD ?? "build");
export const PACKAGES = join(BUILD, "viewers", "node_modules");

export const lapse = (...words) => execFileSync(join(BUILD, "bin", "lapse"), words, { encoding: "utf8" });

export function launch() {
  const { chromium } = createRequire(import.meta.url)(join(PACKAGES, "playwright-core"));
  const executablePath = execFileSync("sh", ["-c", 'command -v "${CHROMIUM:-chromium}"'], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-quic", "--enable-unsafe-swiftshader"] });
}

// `page.faults` collects errors, dialogs, and requests for anything but files, which are refused.
export async function open(browser, path, { hash = "", ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  // The default of 30 s is too near what speedscope takes to start on a busy machine without a GPU.
  page.setDefaultTimeout(300_000);
  page.faults = [];
  page.on("pageerror", error => page.faults.push(error.stack));
  page.on("console", message => message.type() === "error" && page.faults.push(message.text()));
  page.on("dialog", dialog => page.faults.push(dialog.message()) && dialog.dismiss());
  await page.route(url => url.protocol.startsWith("http"), route => page.faults.push(route.request().url()) && route.abort());
  await page.goto(pathToFileURL(path).href + hash);
  return page;
}
