// Pages are rendered by the server. This adds the form key, local times, shortcuts and live updates.
"use strict";

const byId = (id) => document.getElementById(id);
const storedKey = "saidwho-form-key";
const storedHome = "saidwho-home";

function signIn(form) {
  const code = new URLSearchParams(location.hash.slice(1)).get("link");
  const home = localStorage.getItem(storedHome);
  if (code) {
    history.replaceState(null, "", location.pathname);
    form.elements.link.value = code;
    form.submit();
  } else if (home && "resume" in form.dataset && !location.pathname.startsWith(home)) {
    location.replace(home + form.elements.next.value + location.hash); // a bookmark, or a colleague's link
  }
}

function addFormKey({ target: form }) {
  if (form.method !== "post") return;
  const field = form.elements.key ?? form.appendChild(Object.assign(document.createElement("input"), { type: "hidden", name: "key" }));
  field.value = localStorage.getItem(storedKey) ?? "";
}

const absolute = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" });
const relative = new Intl.RelativeTimeFormat("en");

function fromNow(date) {
  const seconds = (date - Date.now()) / 1000;
  for (const [unit, length] of [["day", 86400], ["hour", 3600], ["minute", 60]]) {
    if (Math.abs(seconds) >= length) return relative.format(Math.round(seconds / length), unit);
  }
  return seconds > 5 ? "in under a minute" : "just now";
}

function showTimes() {
  for (const time of document.querySelectorAll("time")) {
    const date = new Date(time.dateTime);
    const text = "relative" in time.dataset ? fromNow(date) : absolute.format(date);
    if (time.textContent !== text) time.textContent = text;
    time.title = time.dateTime;
  }
}

// A letter only moves the focus, so that no stray key answers a call.
function shortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || !/^[a-z]$/i.test(event.key)) return;
  const key = event.key.toLowerCase();
  document.querySelector(`[aria-keyshortcuts="${key}"]`)?.focus();
  const step = { j: 1, k: -1 }[key];
  const links = [...byId("queue").querySelectorAll("a")];
  if (step) links[links.findIndex((link) => link.hasAttribute("aria-current")) + step]?.click();
}

const title = document.title;
const rendered = new Map();

function update(fresh) {
  for (const part of fresh.body.children) {
    const shown = byId(part.id);
    if (!shown || rendered.get(part.id) === part.innerHTML) continue;
    rendered.set(part.id, part.innerHTML);
    const focused = shown.contains(document.activeElement) && document.activeElement.href;
    shown.replaceChildren(...part.cloneNode(true).childNodes);
    [...shown.querySelectorAll("a")].find((link) => link.href === focused)?.focus();
  }
  const waiting = byId("waiting").textContent;
  document.title = waiting ? `(${waiting}) ${title}` : title;
  if (byId("outcome")?.childElementCount) byId("answers")?.remove();
  else if (byId("approval") && !byId("answers")) location.replace(location.pathname); // the same call is asked again
  if (waiting && byId("nothing-waiting")) location.replace(`${byId("home").href}approvals`);
}

async function poll() {
  const query = new URLSearchParams({ open: byId("approval")?.dataset.id ?? "" });
  if (location.search === "?late") query.set("late", "");
  try {
    const response = await fetch(`${byId("home").href}live?${query}`, { signal: AbortSignal.timeout(10000) });
    if (response.status === 401) return location.replace(location.pathname + location.search);
    if (response.ok) update(new DOMParser().parseFromString(await response.text(), "text/html"));
    byId("offline").hidden = response.ok;
  } catch {
    byId("offline").hidden = false;
  }
  showTimes();
  setTimeout(poll, document.hidden ? 5000 : 1000);
}

if (byId("signed-in")) {
  localStorage.setItem(storedKey, byId("signed-in").dataset.key);
  localStorage.setItem(storedHome, byId("signed-in").dataset.home);
  location.replace(byId("signed-in").href);
} else if (byId("sign-in")) {
  signIn(byId("sign-in"));
  addEventListener("hashchange", () => signIn(byId("sign-in")));
} else {
  addEventListener("submit", addFormKey);
  if (byId("approval")) addEventListener("keydown", shortcut);
  // The second half of a double click must not answer the call that has just appeared.
  setTimeout(() => byId("answers")?.querySelectorAll("button").forEach((button) => (button.disabled = false)), 600);
  showTimes();
  poll();
}
