// Headless Chromium and Firefox for the tests. The packages are installed under the build directory.
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const BUILD = resolve(process.env.LAPSE_BUILD ?? "build");
export const PACKAGES = join(BUILD, "viewers", "node_modules");

export const lapse = (...words) => execFileSync(join(BUILD, "bin", "lapse"), words, { encoding: "utf8", stdio: "pipe" });

// Neither browser may reach for its maker's services, so no name resolves. Chromium's sandbox does not start as root.
const SETTINGS = {
  chromium: {
    browser: "chrome", command: process.env.CHROMIUM ?? "chromium", pipe: true,
    args: ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
           "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--enable-unsafe-swiftshader",
           ...(process.getuid() === 0 ? ["--no-sandbox"] : [])],
  },
  firefox: {
    browser: "firefox", command: process.env.FIREFOX ?? "firefox-esr",
    extraPrefsFirefox: {
      "network.dns.disabled": true, "network.trr.mode": 5, "network.captive-portal-service.enabled": false,
      "network.connectivity-service.enabled": false, "browser.region.network.url": "", "dom.push.connection.enabled": false,
    },
  },
};
export const BROWSERS = Object.keys(SETTINGS);

export function launch(name) {
  const puppeteer = createRequire(import.meta.url)(join(PACKAGES, "puppeteer-core")), { command, ...settings } = SETTINGS[name];
  const executablePath = execFileSync("sh", ["-c", 'command -v "$0"', command], { encoding: "utf8" }).trim();
  return puppeteer.launch({ executablePath, timeout: 120_000, ...settings });
}

// `page.faults` collects errors, dialogs, and requests for anything but files.
export async function newPage(browser) {
  const page = await browser.newPage();
  // The default of 30 s is too near what speedscope takes to start on a busy machine without a GPU.
  page.setDefaultTimeout(120_000);
  page.faults = [];
  page.on("pageerror", error => page.faults.push(error.stack));
  page.on("console", message => message.type() === "error" && page.faults.push(message.text()));
  page.on("dialog", dialog => page.faults.push(dialog.message()) && dialog.dismiss());
  page.on("request", request => request.url().startsWith("http") && page.faults.push(request.url()));
  return page;
}

let loads = 0;

// Each load has a query of its own, so that a change of only the fragment is a fresh load too.
export async function open(page, path, { hash = "", width = 1280 } = {}) {
  await page.setViewport({ width, height: 800 });
  await page.goto(`${pathToFileURL(path).href}?${++loads}${hash}`);
}
