// The pages work without this file. It adds live updates, keys, and errors that leave a form as it was filled.

import { offer, ticked } from "./evidence.js";

const POLL_MS = 2000;
const QUIET_MS = 500;
const RETRY_MS = 700;
const MB = 2 ** 20;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

// In a new tab, so that this one keeps what was typed.
function expired() {
  const link = element("a", { href: "/", target: "_blank", textContent: "Sign in again in a new tab" });
  return ["Your sign-in has expired. ", link, ", and come back. Nothing here is lost."];
}

// Live updates: the server renders the page again, and the regions that differ are replaced.

const served = new Map(all("[data-live]").map((region) => [region.id, region.outerHTML]));
let stream = null;
let refreshing = false;
let behind = false;

function inUse(region) {
  return region.querySelector("details[open], form[data-touched]:not(.action form), form[aria-busy], :is(input, textarea):focus");
}

async function refresh() {
  behind = true;
  if (refreshing || document.hidden) return;
  refreshing = true;
  behind = false;
  const answer = await fetch(location.href).catch(() => null);
  const html = answer?.ok ? await answer.text().catch(() => null) : null;
  warn(html === null, answer?.status);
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
    prepare(region);
    if (shown) replace(shown, region);
  }
  document.body.toggleAttribute("data-poll", held || fresh.body.hasAttribute("data-poll"));
  setTimeout(() => {
    refreshing = false;
    if (behind) refresh();
  }, QUIET_MS);
}

function warn(failed, status) {
  const banner = document.querySelector(".offline");
  banner.hidden = !failed;
  if (!failed || banner.dataset.status === String(status)) return;
  banner.dataset.status = status;
  const said = { 401: expired(), 404: ["This run has been deleted."] };
  banner.replaceChildren(...(said[status] ?? ["The gateway is not answering, so this page may be out of date."]));
}

// The keyboard's place, and how far each table is scrolled, outlast the region.
function replace(shown, region) {
  const name = (control) => control.href ?? control.ariaLabel ?? control.textContent;
  const focused = shown.querySelector(":focus");
  const offsets = all(".scroll", shown).map((each) => each.scrollLeft);
  shown.replaceWith(region);
  all(".scroll", region).forEach((each, at) => (each.scrollLeft = offsets[at] ?? 0));
  if (focused) all(focused.localName, region).find((each) => name(each) === name(focused))?.focus({ preventScroll: true });
}

// A browser allows six connections to a host, so a tab that is out of sight gives its stream up.
function listen() {
  stream?.close();
  if (document.hidden || !document.body.dataset.events) return;
  stream = new EventSource(document.body.dataset.events);
  stream.onmessage = stream.onerror = refresh;
}

function prepare(root) {
  // The address names the item that is being read, so that no update can put another in its place.
  const address = root.querySelector("[data-address]")?.dataset.address;
  if (address) history.replaceState(null, "", address);
  all(".action form", root).forEach(restore);
  all("form.plan", root).forEach(restorePlan);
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
prepare(document);
// After the panel's own autofocus, which alone can leave the sentence out of sight.
requestAnimationFrame(() => {
  const chosen = document.querySelector(".sentence[aria-current]");
  if (!chosen) return;
  const panel = document.querySelector(".panel");
  if (document.activeElement === document.body) panel.focus({ preventScroll: true });
  const fits = chosen.getBoundingClientRect().top >= 0 && panel.getBoundingClientRect().bottom <= innerHeight;
  chosen.scrollIntoView({ block: fits ? "nearest" : "start", inline: "nearest" });
});

// What is typed or ticked for a decision stays with the tab until it is saved. So does the draft that it was typed for.

function keyOf(form) {
  const about = ["action", "item", "claim", "decision", "whole"].map((name) => form.elements[name]?.value);
  return [form.getAttribute("action"), ...about, form.querySelector("[type=hidden][name=text]")?.value].join();
}

function keep(form) {
  const typed = all("textarea, [name=reason]", form);
  const fields = [...typed, ...all("[name=draft]", form)].map((each) => [each.name, each.value]);
  const cited = ticked(form);
  if (!cited.length && typed.every((each) => each.value === each.defaultValue)) sessionStorage.removeItem(keyOf(form));
  else sessionStorage.setItem(keyOf(form), JSON.stringify({ fields, cited }));
}

function restore(form) {
  const { fields = [], cited = [] } = JSON.parse(sessionStorage.getItem(keyOf(form))) ?? {};
  for (const [name, value] of fields) form.elements[name].value = value;
  offer(form, cited);
}

// So does a plan that is being edited.

function keepPlan(form) {
  const fields = all("[name]:not([name=once])", form).map((each) => [each.name, each.value, each.checked]);
  sessionStorage.setItem(keyOf(form), JSON.stringify({ run: form.dataset.for, fields }));
}

function restorePlan(form) {
  const { run, fields } = JSON.parse(sessionStorage.getItem(keyOf(form))) ?? {};
  if (run !== form.dataset.for) return;
  for (const [name, value, checked] of fields) {
    const row = form.querySelector(`[data-more="${CSS.escape(name.replace(/\d+$/, ""))}"]:last-child`);
    if (row && !form.elements[name]) addRow(row);
    const field = form.elements[name];
    if (!field) continue;
    if (field.type !== "checkbox" && value !== field.defaultValue) reveal(field);
    Object.assign(field, { value, checked });
  }
}

// Forms

// A browser cannot show what is wrong with a field that is out of sight.
document.addEventListener("invalid", ({ target }) => reveal(target), true);

function reveal(field) {
  field.closest("details")?.setAttribute("open", "");
}

// A picker forgets its files when it is used again, so each choice is added to the earlier ones.
const picked = new WeakMap();

function pick(picker, files) {
  const transfer = new DataTransfer();
  for (const file of files) transfer.items.add(file);
  picker.files = transfer.files;
  picked.set(picker, files);
  const rows = files.map((file) => {
    const remove = element("button", { type: "button", textContent: "Remove", ariaLabel: `Remove ${file.name}` });
    remove.onclick = () => {
      pick(picker, files.filter((each) => each !== file));
      picker.focus();
    };
    const row = element("li");
    row.append(element("bdi", { textContent: file.name }), remove);
    return row;
  });
  picker.form.querySelector(".chosen").replaceChildren(...rows);
}

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[type=file][multiple]")) return;
  const files = [...(picked.get(target) ?? []), ...target.files];
  const byIdentity = new Map(files.map((file) => [[file.name, file.size, file.lastModified].join(), file]));
  pick(target, [...byIdentity.values()]);
});

function tooLarge(form) {
  const picker = form.querySelector("[type=file][data-each]");
  if (!picker) return null;
  const files = all("[type=file]", form).flatMap((each) => [...each.files]);
  const { each, all: total } = picker.dataset;
  const large = files.find((file) => file.size > each);
  if (large) return `${large.name} is larger than the limit of ${each / MB} MB.`;
  const sum = files.reduce((bytes, file) => bytes + file.size, 0);
  return sum > total ? `Together the files are larger than the limit of ${total / MB} MB.` : null;
}

// It gives what to show, or nothing once the form has done its work.
async function post(form) {
  // The same again only after a lost answer, so that the gateway does nothing twice.
  const once = form.elements.once ?? form.appendChild(element("input", { type: "hidden", name: "once" }));
  once.value ||= crypto.getRandomValues(new BigUint64Array(2)).join("");
  // A field named "action" hides the form's property of that name.
  const answer = await fetch(form.getAttribute("action"), { method: "POST", body: new FormData(form) });
  if (answer.status < 500) once.value = "";
  if (answer.ok) return done(form, answer.url);
  if (answer.status === 401) {
    if (served.size) refresh();
    return problem(...expired());
  }
  if (answer.headers.get("content-type").startsWith("text/html")) return heldBack(form, await answer.text());
  const { detail, rules } = await answer.json();
  if (rules) offerOverride(form, rules);
  if (answer.status === 422) all("details :is(input, textarea)", form).filter(({ value }) => value).forEach(reveal);
  return problem(detail);
}

function problem(...said) {
  const error = element("p", { className: "error", role: "alert" });
  error.append(...said);
  return error;
}

function done(form, next) {
  sessionStorage.removeItem(keyOf(form));
  // Whoever signs in next must not confirm this person's words.
  if (form.matches(".leave")) sessionStorage.clear();
  const menu = form.closest(".menu");
  if (!menu) return location.assign(next);
  if (all("form[data-touched]").every((each) => each === form)) return location.reload();
  menu.querySelector("summary bdi").textContent = form.elements.name.value.trim() || "Add your name";
  form.ariaBusy = null;
  close(menu);
}

// Once the person has been shown what changed, the decision is about the draft as it now is.
function heldBack(form, html) {
  const notice = new DOMParser().parseFromString(html, "text/html").querySelector(".held");
  all(".with-script", notice).forEach((each) => (each.hidden = false));
  if (notice.dataset.draft) {
    form.elements.draft.value = notice.dataset.draft;
    keep(form);
  }
  return notice;
}

// A rule can be overridden only once its message has been shown, and only for the wording that broke it.
function offerOverride(form, rules) {
  const withdraw = () => all(".override", form).forEach((each) => each.remove());
  withdraw();
  for (const rule of rules) {
    const label = element("label", { className: "choice override" });
    const box = element("input", { type: "checkbox", name: "override", value: rule });
    label.append(box, element("span", { textContent: `Override the ${rule} rule` }));
    form.insertBefore(label, form.querySelector(":scope > .submit"));
  }
  form.elements.text.addEventListener("input", withdraw, { once: true });
}

async function send(form) {
  form.ariaBusy = "true";
  const large = tooLarge(form);
  const notice = large ? problem(large) : await post(form).catch(() => problem("The gateway did not answer. Try again."));
  if (!notice) return;
  form.ariaBusy = null;
  if (!form.querySelector(".error")?.isEqualNode(notice)) {
    form.querySelector(".error")?.remove();
    form.insertBefore(notice, form.querySelector(":scope > :is(.override, .submit)"));
    for (const each of [...all(".override", form), notice]) each.scrollIntoView({ block: "nearest" });
  }
  if (notice.matches("[data-wait]")) setTimeout(() => isWaiting(form) && !form.ariaBusy && send(form), RETRY_MS);
}

// Closing the form, or typing on, ends the wait: only what was confirmed is sent.
const isWaiting = (form) => form.querySelector("[data-wait]") && !form.closest("details:not([open])");

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  form.querySelector(".error")?.remove();
  send(form);
});

// The plan always has one more row, for the next question.
function addRow(row) {
  const next = row.cloneNode(true);
  const name = row.dataset.more + all("[data-more]", row.parentElement).length;
  Object.assign(next.querySelector("textarea"), { name, value: "" });
  Object.assign(next.querySelector("input"), { name: `${name}.required`, checked: false });
  row.after(next);
}

document.addEventListener("input", ({ target }) => {
  const { form } = target;
  if (!form) return;
  form.toggleAttribute("data-touched", true);
  form.querySelector("[data-wait]")?.remove();
  if (form.elements.once && !form.ariaBusy) form.elements.once.value = "";
  if (form.matches(".action form")) keep(form);
  if (target.matches("[data-more]:last-child textarea")) addRow(target.parentElement);
  if (form.matches(".plan")) keepPlan(form);
});
addEventListener("pageshow", () => all("form[aria-busy]").forEach((form) => (form.ariaBusy = null)));

// Keys

function close(details) {
  details.open = false;
  details.querySelector("form").removeAttribute("data-touched");
  details.querySelector("[data-wait]")?.remove();
  details.querySelector("summary").focus();
  if (served.size) refresh();
}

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
    close(open);
  } else if (event.key === "Enter" && !event.shiftKey && event.target.matches(".action textarea")) {
    event.preventDefault();
    event.target.form.requestSubmit();
  } else if (!event.target.matches("input, textarea") && !event.repeat) {
    const control = all("[data-key]").find((each) => each.dataset.key === event.key);
    if (control) event.preventDefault();
    control?.click();
  }
});
