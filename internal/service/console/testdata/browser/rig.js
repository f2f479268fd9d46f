// The built binary, a scripted agent that talks to it, and Chromium.
const assert = require("node:assert/strict");
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const axe = require("axe-core");
const { chromium } = require("playwright-core");

const binary = process.env.SAIDWHO_BIN;

function launch() {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

// start runs a command until the test ends. printed waits for its output to match.
function start(t, ...args) {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), "saidwho-console-"));
  const env = { HOME: home, SAIDWHO_HOME: home };
  const child = spawn(binary, args, { env });
  const exited = once(child, "exit");
  const stop = () => (child.kill(), exited);
  t.after(async () => (await stop(), fs.rmSync(home, { recursive: true })));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => ((output += data), child.emit("output")));
  const printed = async (pattern) => {
    while (!pattern.test(output)) await once(child, "output", { signal: AbortSignal.timeout(20000) }).catch(() => assert.fail(`no ${pattern} in ${output}`));
    return output.match(pattern);
  };
  return { printed, stop, run: (...args) => execFileSync(binary, args, { env, encoding: "utf8", stdio: "pipe" }).trim() };
}

async function serve(t, policy = path.join(__dirname, "../policy.yaml")) {
  const { printed, stop, run } = start(t, "serve", "--listen", "127.0.0.1:0", "--policy", policy);
  const [, url] = await printed(/"url":"([^"]+)"/);
  const token = run("tokens", "create", "--role", "agent");
  const post = async (route, body) => {
    const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
    const response = await fetch(`${url}/v1/sessions${route}`, { method: "POST", headers, body: JSON.stringify(body) });
    const answer = await response.json();
    assert.ok(response.ok, JSON.stringify(answer));
    return answer;
  };
  const session = async (options = {}) => {
    const { id, ref } = await post("", options);
    return Object.assign((verb, body) => post(`/${id}/${verb}`, body), { ref });
  };
  return { url, run, stop, session, link: (name = "ana") => run("console", "--url", url, "--name", name) };
}

// visit opens an address in a new profile. The test fails if a script breaks, the content security
// policy has to step in, or anything is asked of the service that is not the console's.
async function visit(t, browser, address) {
  const context = await browser.newContext({ viewport: { width: 1200, height: 760 }, deviceScaleFactor: process.env.SCREENSHOTS ? 2 : 1 });
  const page = await context.newPage();
  const origin = new URL(address).origin;
  const faults = [];
  page.setDefaultTimeout(15000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content.Security.Policy|attribute/i.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => request.url() === `${origin}/` || request.url().startsWith(`${origin}/console/`) || faults.push(request.url()));
  t.after(async () => (await context.close(), assert.deepEqual(faults, [])));
  await page.goto(address);
  if (address.includes("#link=")) await page.waitForURL(/\/(approvals|sign-in)$/);
  return page;
}

// inspect holds the page to axe-core and to its width, light and dark, wide and on a phone.
// With $SCREENSHOTS, it leaves pictures in that folder.
async function inspect(page, name) {
  await page.waitForFunction(() => !document.querySelector("button:disabled"));
  await page.evaluate(axe.source);
  for (const width of [375, 1200]) {
    for (const colorScheme of ["dark", "light"]) {
      const view = `${name}-${width}-${colorScheme}`;
      await page.setViewportSize({ width, height: 760 });
      await page.emulateMedia({ colorScheme });
      if (process.env.SCREENSHOTS) await page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${view}.png`), fullPage: true, caret: "initial" });
      const { violations } = await page.evaluate(() => window.axe.run({ preload: false, resultTypes: ["violations"] }));
      assert.deepEqual(violations.map((v) => `${v.id}: ${v.nodes[0].html}`), [], view);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width, `${view} scrolls sideways`);
    }
  }
}

module.exports = { launch, start, serve, visit, inspect };
