// Drafts and keys. Every form works without this file.
"use strict";

const form = document.querySelector("form[data-draft]");
const save = document.getElementById("save");
const SETTLING_MS = 300;
let composedAt = -Infinity;
let focusedAt = -Infinity;

// Storage can be switched off or full, and a draft is not worth an error.
function storage(use) {
  try { return use(localStorage); } catch { return null; }
}

function keepDrafts() {
  const key = `draft:${form.dataset.draft}`;
  const { choice, text, reason, wording } = form.elements;
  const draft = storage((store) => JSON.parse(store.getItem(key)));
  if (draft) {
    text.value ||= draft.text;
    reason.value ||= draft.reason;
    // After a rewording, the same number may be another option.
    if (!choice.value && draft.wording === wording.value) choice.value = draft.choice;
  }
  form.addEventListener("input", () => {
    const typed = { choice: choice.value, text: text.value, reason: reason.value, wording: wording.value };
    storage((store) => store.setItem(key, JSON.stringify(typed)));
  });
}

function move(step) {
  const items = [...document.querySelectorAll("a.item")];
  const current = items.findIndex((item) => item.hasAttribute("aria-current") || item === document.activeElement);
  const next = items[current + step];
  if (next) form ? next.click() : next.focus();
}

function onKey(event) {
  // The Enter that confirms composed text arrives during composition, as code 229, or just after it.
  if (event.isComposing || event.keyCode === 229 || event.timeStamp - composedAt < SETTLING_MS) {
    if (event.key === "Enter" && !event.target.matches("textarea")) event.preventDefault();
    return;
  }
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    if (save?.offsetParent && !event.repeat) save.form.requestSubmit(save);
    return;
  }
  if (event.key === "Enter" && event.target.matches("[type=radio], [type=checkbox]")) event.preventDefault();
  if (event.key === "Escape") document.activeElement.blur();
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("textarea, select, .search input")) return;

  const option = [...document.querySelectorAll("[data-key]")].find((one) => one.dataset.key === event.key);
  const field = { r: form?.elements.reason, w: form?.elements.text, "/": document.querySelector("[type=search]") }[event.key];
  if (option?.offsetParent) {
    option.click();
    (option.value === "own" ? form.elements.text : option).focus();
  } else if (field) field.focus();
  else if (event.key === "j" || event.key === "k") move(event.key === "j" ? 1 : -1);
  else return;
  event.preventDefault();
}

function showCount() {
  const open = Number(document.getElementById("queue")?.dataset.open ?? 0);
  document.title = (open ? `(${open}) ` : "") + document.title.replace(/^\(\d+\) /, "");
  // An empty inbox has nothing to disturb.
  if (document.getElementById("empty") && document.querySelector("#queue .item")) location.reload();
}

const address = new URL(location);
if (address.searchParams.has("saved")) {
  storage((store) => store.removeItem(`draft:${address.searchParams.get("saved")}`));
  address.searchParams.delete("saved");
  history.replaceState(null, "", address);
}
if (form) {
  keepDrafts();
  // "/" shows whichever question is first, so a reload there could swap this one for another.
  if (location.pathname === "/") history.replaceState(null, "", form.getAttribute("action"));
}
const tickAll = document.getElementById("tick-all");
if (tickAll) {
  tickAll.hidden = false;
  tickAll.addEventListener("click", () => tickAll.form.querySelectorAll("[name=accept]").forEach((box) => { box.checked = true; }));
}
showCount();

document.addEventListener("keydown", onKey);
document.addEventListener("compositionend", (event) => { composedAt = event.timeStamp; });
window.addEventListener("focus", (event) => { focusedAt = event.timeStamp; });
// The click that brings the window back must not land on a button.
document.addEventListener("pointerdown", (event) => {
  const button = event.target.closest("form[method=post] button");
  if (button && event.timeStamp - focusedAt < SETTLING_MS) {
    button.addEventListener("click", (click) => click.preventDefault(), { once: true });
  }
});
document.addEventListener("htmx:afterSettle", showCount);
document.addEventListener("htmx:afterRequest", (event) => { document.getElementById("offline").hidden = event.detail.successful; });
