// Keeps pages live and countdowns running. Every page and form also works without it.

const PULSE_MS = 1000;
const REFRESH_ANYWAY_MS = 20_000; // "3 min ago" and a peer's latency change without an event
const TYPING_MS = 200;
const UNITS = [["d", 86400], ["h", 3600], ["min", 60], ["s", 1]];

const page = document.body.dataset;
const source = new URL(page.address ?? location.href, location.href);
const clockOffset = Date.parse(page.now) - Date.now(); // deadlines go by the broker's clock
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

function span(seconds) {
  const parts = [];
  for (const [unit, size] of UNITS) {
    if (seconds >= size || parts.length) parts.push(seconds >= size ? `${Math.floor(seconds / size)} ${unit}` : "");
    seconds %= size;
  }
  return parts.slice(0, 2).filter(Boolean).join(" ") || "0 s";
}

function countDown() {
  for (const time of document.querySelectorAll("[data-countdown]")) {
    const seconds = Math.max((Date.parse(time.dateTime) - Date.now() - clockOffset) / 1000, 0);
    if (time.textContent !== span(seconds)) time.textContent = span(seconds);
    time.classList.toggle("urgent", seconds < 60);
  }
}

// A link or a form that now leads elsewhere is another one: a click aimed at the old must not land on it.
const identity = (node) =>
  [node.nodeName, ...["id", "href", "action"].map((name) => node.getAttribute?.(name))].join(" ");

// Changes only what differs, so that focus, selection and a click under way all survive.
function patch(shown, fresh) {
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    if (shown.nodeValue !== fresh.nodeValue) shown.nodeValue = fresh.nodeValue;
    return;
  }
  if (shown.matches("form[aria-busy]")) return;
  for (const { name } of [...shown.attributes]) if (!fresh.hasAttribute(name)) shown.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);

  const spare = [...shown.childNodes];
  const wanted = [...fresh.childNodes].map((node) => {
    const index = spare.findIndex((old) => identity(old) === identity(node));
    if (index < 0) return node;
    const [old] = spare.splice(index, 1);
    patch(old, node);
    return old;
  });
  for (const node of spare) node.remove();
  wanted.forEach((node, index) => {
    if (shown.childNodes[index] !== node) shown.insertBefore(node, shown.childNodes[index] ?? null);
  });
}

async function ask(address) {
  const response = await fetch(address, { headers: { "X-Refresh": "1" }, signal: AbortSignal.timeout(30_000) });
  if (response.status === 401) location.assign(source); // which leads to the sign-in page, and then back
  if (response.status >= 500) throw new Error(response.statusText);
  return response.text();
}

let newestRefresh = 0;

async function refresh() {
  const regions = document.querySelectorAll("[data-live]");
  if (!regions.length) return;
  const turn = ++newestRefresh;
  const fresh = new DOMParser().parseFromString(await ask(source), "text/html");
  if (turn !== newestRefresh) return;
  const focused = document.activeElement;
  for (const region of regions) {
    const twin = fresh.getElementById(region.id);
    if (twin) patch(region, twin);
  }
  if (focused?.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
  // What the page shows may be gone altogether. The broker's answer then says so.
  const refusal = fresh.getElementById("refusal");
  if (refusal) document.querySelector("main").replaceChildren(refusal);
  countDown();
}

async function stayLive() {
  let seen, refreshedAt = 0, took = 0;
  for (;;) {
    await sleep(Math.max(PULSE_MS, 5 * took)); // a costly page, or a busy broker, is asked less often
    if (document.hidden) continue;
    const started = performance.now();
    let isOffline = false;
    try {
      const pulse = await ask(page.pulse);
      if (pulse !== seen || started - refreshedAt > REFRESH_ANYWAY_MS) {
        await refresh();
        [seen, refreshedAt] = [pulse, started];
      }
    } catch {
      isOffline = true;
    }
    document.getElementById("offline").hidden = !isOffline;
    took = Math.min(performance.now() - started, 3000);
  }
}

// As amounts are typed, the broker says what would be granted and what it would cost.
let typing;
document.addEventListener("input", ({ target }) => {
  const fields = target.closest("[data-preview]");
  if (!fields) return;
  for (const input of fields.querySelectorAll("input")) source.searchParams.set(input.name, input.value);
  clearTimeout(typing);
  typing = setTimeout(() => refresh().catch(() => {}), TYPING_MS); // the pulse reports an outage
});

document.addEventListener("submit", (event) => event.target.setAttribute("aria-busy", "true"));
addEventListener("pageshow", () => {
  for (const form of document.querySelectorAll("[aria-busy]")) form.removeAttribute("aria-busy");
});

document.addEventListener("click", async ({ target }) => {
  if (!target.dataset.copy) return;
  const text = document.getElementById(target.dataset.copy);
  getSelection().selectAllChildren(text);
  try {
    await navigator.clipboard.writeText(text.textContent);
    target.textContent = "Copied";
  } catch {
    target.textContent = "Selected: copy it with the keyboard"; // plain HTTP has no clipboard
  }
});

document.querySelector("[aria-invalid]")?.focus();
if (page.pulse) {
  // After a refused form, the fields hold more than the address does.
  for (const input of document.querySelectorAll("[data-preview] input")) {
    if (input.value || source.searchParams.has(input.name)) source.searchParams.set(input.name, input.value);
  }
  countDown();
  setInterval(countDown, 500);
  stayLive();
}
