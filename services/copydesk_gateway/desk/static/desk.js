// The pages work without this file. It adds live updates, keys, and errors that leave a form as it was filled.

const POLL_MS = 2000;
const QUIET_MS = 500;
const MB = 2 ** 20;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// Live updates: the server renders the page again, and the regions that differ are replaced.

const served = new Map(all("[data-live]").map((region) => [region.id, region.outerHTML]));
let stream = null;
let refreshing = false;
let behind = false;

function inUse(region) {
  return region.querySelector("details[open], form[data-touched], form[aria-busy], :is(input, textarea):focus");
}

async function refresh() {
  behind = true;
  if (refreshing || document.hidden) return;
  refreshing = true;
  behind = false;
  const html = await fetch(location.href).then((answer) => (answer.ok ? answer.text() : null)).catch(() => null);
  document.querySelector(".offline").hidden = html !== null;
  const fresh = new DOMParser().parseFromString(html ?? "", "text/html");
  let held = html === null;
  for (const [id, region] of all("[data-live]", fresh).map((each) => [each.id, each])) {
    const shown = document.getElementById(id);
    if (served.get(id) === region.outerHTML) continue;
    if (shown && inUse(shown)) {
      held = true;
      continue;
    }
    served.set(id, region.outerHTML);
    localise(region);
    const focused = shown?.querySelector("a:focus")?.href;
    shown?.replaceWith(region);
    all("a", region).find((link) => link.href === focused)?.focus({ preventScroll: true });
  }
  document.body.toggleAttribute("data-poll", held || fresh.body.hasAttribute("data-poll"));
  setTimeout(() => {
    refreshing = false;
    if (behind) refresh();
  }, QUIET_MS);
}

// A browser allows six connections to a host, so a tab that is out of sight gives its stream up.
function listen() {
  stream?.close();
  if (document.hidden || !document.body.dataset.events) return;
  stream = new EventSource(document.body.dataset.events);
  stream.onmessage = stream.onerror = refresh;
}

function localise(root) {
  for (const time of all("time", root)) {
    const style = time.matches(".clock") ? { timeStyle: "short" } : { dateStyle: "medium", timeStyle: "short" };
    time.textContent = new Date(time.dateTime).toLocaleString([], style);
  }
}

if (served.size) {
  document.addEventListener("visibilitychange", () => {
    listen();
    refresh();
  });
  // Money moves without an event, and a stream that was refused does not come back by itself.
  setInterval(() => {
    if (stream?.readyState === EventSource.CLOSED) listen();
    if (document.querySelector("[data-poll]")) refresh();
  }, POLL_MS);
  listen();
}
localise(document);

// Forms

function tooLarge(form) {
  const picker = form.querySelector("[type=file]");
  if (!picker) return null;
  const files = [...picker.files];
  const { each, all: total } = picker.dataset;
  const large = files.find((file) => file.size > each);
  if (large) return `${large.name} is larger than the limit of ${each / MB} MB.`;
  const sum = files.reduce((bytes, file) => bytes + file.size, 0);
  return sum > total ? `Together the files are larger than the limit of ${total / MB} MB.` : null;
}

async function post(form) {
  // A field named "action" hides the form's property of that name.
  const answer = await fetch(form.getAttribute("action"), { method: "POST", body: new FormData(form) });
  if (answer.ok) return location.assign(answer.url);
  const { detail, rules } = await answer.json();
  if (rules) offerOverride(form, rules);
  return detail;
}

// A rule can be overridden only once its message has been shown, and only for the wording that broke it.
function offerOverride(form, rules) {
  const withdraw = () => all(".override", form).forEach((each) => each.remove());
  withdraw();
  for (const rule of rules) {
    const label = Object.assign(document.createElement("label"), { className: "choice override" });
    const box = Object.assign(document.createElement("input"), { type: "checkbox", name: "override", value: rule });
    label.append(box, Object.assign(document.createElement("span"), { textContent: `Override the ${rule} rule` }));
    form.insertBefore(label, form.querySelector(":scope > .submit"));
  }
  form.elements.text.addEventListener("input", withdraw, { once: true });
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  form.querySelector(".error")?.remove();
  form.ariaBusy = "true";
  const problem = tooLarge(form) ?? (await post(form).catch(() => "The gateway did not answer. Try again."));
  if (!problem) return;
  form.ariaBusy = null;
  const error = Object.assign(document.createElement("p"), { className: "error", role: "alert", textContent: problem });
  form.insertBefore(error, form.querySelector(":scope > :is(.override, .submit)"));
  error.scrollIntoView({ block: "nearest" });
});

document.addEventListener("input", ({ target }) => target.form?.toggleAttribute("data-touched", true));
addEventListener("pageshow", () => all("form[aria-busy]").forEach((form) => (form.ariaBusy = null)));

// Keys

function focusFirstField(details) {
  details.querySelector("textarea, input:not([type=hidden])").focus();
}

document.addEventListener("click", (event) => {
  const details = event.target.closest(":is(.action, .menu) > summary")?.parentElement;
  if (!details || details.open) return;
  // Opened here and not by the browser, so that the very next key already lands in the field.
  event.preventDefault();
  details.open = true;
  focusFirstField(details);
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const open = document.querySelector(":is(.action, .menu)[open]");
  if (event.key === "Escape" && open) {
    open.open = false;
    open.querySelector("form").removeAttribute("data-touched");
    open.querySelector("summary").focus();
  } else if (event.key === "Enter" && !event.shiftKey && event.target.matches(".action textarea")) {
    event.preventDefault();
    event.target.form.requestSubmit();
  } else if (!event.target.matches("input, textarea") && !event.repeat) {
    const control = all("[data-key]").find((each) => each.dataset.key === event.key);
    if (control) event.preventDefault();
    control?.click();
  }
});
