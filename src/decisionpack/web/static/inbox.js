// Drafts, keys and local times. Every form works without this file.
"use strict";

const form = document.querySelector("form[data-draft]");
// What holds one question's boxes: the answer's form, or each card of the choices.
const scopes = [...document.querySelectorAll("[data-draft]")];
const cards = [...document.querySelectorAll(".choice")];
const save = document.getElementById("save");
const SETTLING_MS = 300;
const refusal = document.querySelector(".refusal");
// Boxes whose words the person may not know of: a draft that was kept, or one from another tab.
const unseen = new Set(refusal ? [] : document.querySelectorAll("[data-draft] textarea"));
let lastCard = cards[0];
let composedAt = -Infinity;
let focusedAt = -Infinity;

// A closed <details> still gives its content a layout, so that is no sign.
function isShown(element) {
  return Boolean(element) && !element.closest("details:not([open]), [hidden]");
}

// Storage can be switched off or full, and a draft is not worth an error.
function storage(use) {
  try { return use(localStorage); } catch { return null; }
}

// Several people may sign in at one browser.
function keyFor(name) {
  return `unsent:${name}:${document.body.dataset.person}`;
}

function fieldOf(scope, name) {
  return scope?.querySelector(`[name="${name}${scope.dataset.suffix ?? ""}"]`);
}

// The server keeps drafts. The browser holds only what the server hasn't taken yet, box by box.
function keepDrafts(scope) {
  const key = keyFor(scope.dataset.draft);
  const otherTabs = new BroadcastChannel(key);
  const unsent = storage((store) => JSON.parse(store.getItem(key))) ?? {};
  const hold = () => storage((store) => Object.keys(unsent).length ? store.setItem(key, JSON.stringify(unsent)) : store.removeItem(key));
  let isSending = false;

  function show(words) {
    for (const [name, text] of Object.entries(words)) {
      const box = fieldOf(scope, name);
      if (!box) continue;
      box.value = text;
      unseen.add(box);
    }
  }

  async function send() {
    while (!isSending && Object.keys(unsent).length) {
      const words = { ...unsent };
      const body = new URLSearchParams({ ...words, csrf: save.form.elements.csrf.value, turn: fieldOf(scope, "turn").value });
      if ("text" in words) body.set("words_are", scope.querySelector("[value=remark]:checked")?.value ?? "");
      isSending = true;
      const reply = await fetch(`/drafts/${scope.dataset.draft}`, { method: "POST", body }).catch(() => null);
      isSending = false;
      if (!reply?.ok) return;
      for (const name in words) if (unsent[name] === words[name]) delete unsent[name];
      hold();
    }
  }

  scope.addEventListener("input", ({ target }) => {
    // Words that were meant as a remark must come back as one.
    const box = target.name === "words_are" ? fieldOf(scope, "text") : target;
    if (!box.matches("textarea")) return;
    const [name] = box.name.split(".");
    unsent[name] = box.value;
    otherTabs.postMessage({ [name]: box.value });
    hold();
    send();
  });
  otherTabs.addEventListener("message", (event) => show(event.data));
  show(unsent);
  send();
}

// Choosing what takes words moves the focus there, and typing words chooses what they belong to.
function guideChoices(scope) {
  const choices = [...scope.querySelectorAll("[data-key]")];
  const isAnOption = (choice) => /^\d+$/.test(choice.value);
  function chosen(choice) {
    for (const other of choices) if (other !== choice && !(isAnOption(choice) && isAnOption(other))) other.checked = false;
    const isARemark = choice.value === "own" && scope.querySelector("[value=remark]:checked");
    save.textContent = isARemark ? "Send remark" : save.dataset.verb;
  }
  scope.addEventListener("click", ({ target }) => {
    if (choices.includes(target) && target.checked) target.closest(".option").querySelector("textarea")?.focus();
  });
  scope.addEventListener("input", ({ target, inputType }) => {
    const choice = target.closest(".option")?.querySelector("[data-key]");
    // Emptying a box is no way to choose it.
    if (choice && choice !== target && target.value && !inputType?.startsWith("delete")) choice.checked = true;
    if (choice?.checked) chosen(choice);
  });
  const sent = choices.filter((choice) => choice.checked);
  const boxes = sent.map((choice) => choice.closest(".option").querySelector("textarea")).filter(Boolean);
  const box = boxes.find((one) => !one.value) ?? boxes[0];
  if (sent.length) chosen(sent[0]);
  if (!sent.length || !refusal) return;
  (box ?? sent[0]).scrollIntoView({ block: "center" });
  // After a refused save the person goes on typing, and those letters must not act as keys.
  (scope.querySelector(".refusal") ?? refusal).addEventListener("keydown", (event) => {
    if (!box || event.ctrlKey || event.metaKey || !(event.key.length === 1 || ["Backspace", "Process"].includes(event.key))) return;
    event.stopPropagation();
    box.focus();
    box.setSelectionRange(box.value.length, box.value.length);
  });
}

function isInSight(box) {
  const { top, bottom } = box.getBoundingClientRect();
  const end = Math.min(innerHeight, save.closest(".stays").getBoundingClientRect().top);
  return top >= 0 && bottom <= end;
}

// Words that are out of sight, and were not typed just now, are brought into it instead of being saved.
function guardUnseenWords() {
  const isSent = (box) => !cards.length || box.closest(".choice").querySelector(":checked")?.value;
  for (const type of ["focusin", "input"]) save.form.addEventListener(type, ({ target }) => unseen.delete(target));
  save.form.addEventListener("submit", (event) => {
    const box = [...unseen].find((one) => one.value.trim() && isSent(one) && !isInSight(one));
    if (!box || event.submitter?.hidden) return;
    event.preventDefault();
    event.stopPropagation();
    unseen.delete(box);
    const said = Object.assign(document.getElementById("unseen") ?? document.createElement("p"), { id: "unseen", className: "against", role: "alert" });
    said.textContent = "Nothing is saved yet: these words were kept from earlier. Send again to include them, or empty the box.";
    box.after(said);
    box.focus({ preventScroll: true });
    box.scrollIntoView({ block: "center" });
  });
}

// A decision that is being written has no question yet, so only the browser can keep it.
function keepNewDecision(fields) {
  const key = keyFor("new decision");
  const kept = storage((store) => JSON.parse(store.getItem(key))) ?? {};
  for (const [name, text] of Object.entries(kept)) fields.elements[name].value ||= text;
  if (Object.values(kept).some(Boolean)) fields.closest("details").open = true;
  fields.addEventListener("input", ({ target }) => {
    kept[target.name] = target.value;
    storage((store) => store.setItem(key, JSON.stringify(kept)));
  });
  // If it is refused, the server sends the words back.
  fields.addEventListener("submit", (event) => event.submitter?.hidden || storage((store) => store.removeItem(key)));
}

function currentCard() {
  return document.activeElement.closest(".choice") ?? lastCard;
}

function move(step) {
  if (cards.length) {
    const card = cards[cards.indexOf(currentCard()) + step] ?? currentCard();
    card.focus({ preventScroll: true });
    return card.scrollIntoView({ block: "nearest" });
  }
  if (document.getElementById("queue")) return document.getElementById(step > 0 ? "next" : "previous")?.click();
  const items = [...document.querySelectorAll("a.item")];
  const next = items[items.indexOf(document.activeElement) + step];
  return next ? next.focus() : document.getElementById(step > 0 ? "later" : "earlier")?.click();
}

function onKey(event) {
  // The Enter that confirms composed text arrives during composition, as code 229, or just after it.
  if (event.isComposing || event.keyCode === 229 || event.timeStamp - composedAt < SETTLING_MS) {
    if (event.key === "Enter" && !event.target.matches("textarea")) event.preventDefault();
    return;
  }
  const isInAnotherForm = event.target.form && event.target.form !== save?.form;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    if (isShown(save) && !isInAnotherForm && !event.repeat) save.form.requestSubmit(save);
    return;
  }
  const isATick = event.target.matches("[type=radio], [type=checkbox]");
  if (event.key === "Enter" && isATick) event.preventDefault();
  if (event.key === "Escape") document.activeElement.blur();
  if (event.ctrlKey || event.metaKey || event.altKey || (event.repeat && cards.length) || (event.target.matches("textarea, select, input") && !isATick)) return;
  const option = [...(currentCard() ?? document).querySelectorAll("[data-key]")].find((one) => one.dataset.key === event.key);
  const field = { r: form?.elements.reason, w: form?.elements.text, "/": document.querySelector("[type=search]") }[event.key];
  if (isShown(option)) {
    option.focus();
    option.click();
    if (cards.length && document.activeElement === option) move(1);
  } else if (isShown(field)) field.focus();
  else if (event.key === "j" || event.key === "k") move(event.key === "j" ? 1 : -1);
  else return;
  event.preventDefault();
}

function refresh() {
  const open = Number(document.getElementById("queue")?.dataset.open ?? 0);
  document.title = (open ? `(${open}) ` : "") + document.title.replace(/^\(\d+\) /, "");
  for (const time of document.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
  // An empty inbox has nothing to disturb, unless a search is being typed.
  const empty = document.getElementById("empty");
  if (empty && Number(empty.dataset.open) !== open && !document.activeElement.matches("input")) location.reload();
}

// A double click, or a click that only brings the window back, must not save twice or save the next question.
function guardButtons() {
  let submittedAt = -Infinity;
  const sendingButton = (event) => event.target.closest("form[method=post] button, button[form]");
  window.addEventListener("focus", (event) => { focusedAt = event.timeStamp; });
  document.addEventListener("pointerdown", (event) => {
    const button = sendingButton(event);
    if (button && event.timeStamp - focusedAt < SETTLING_MS) {
      button.addEventListener("click", (click) => click.preventDefault(), { once: true });
    }
  });
  document.addEventListener("click", (event) => {
    if (event.detail > 1 && sendingButton(event)) event.preventDefault();
  });
  // The next page may come between the two clicks. The second must then choose nothing on it.
  let wasClicked = false;
  for (const type of ["mousedown", "click"]) {
    document.addEventListener(type, (event) => {
      wasClicked ||= event.detail === 1;
      if (wasClicked || !event.detail) return;
      event.preventDefault();
      event.stopPropagation();
    }, { capture: true });
  }
  document.addEventListener("submit", (event) => {
    if (event.submitter?.hidden) return;
    if (event.timeStamp - submittedAt < 3 * SETTLING_MS) event.preventDefault();
    submittedAt = event.timeStamp;
  });
}

const address = new URL(location);
if (address.searchParams.has("saved")) {
  for (const line of document.querySelectorAll("[data-saved]")) storage((store) => store.removeItem(keyFor(line.dataset.saved)));
  address.searchParams.delete("saved");
  history.replaceState(null, "", address);
}
for (const card of cards) card.addEventListener("focusin", () => { lastCard = card; });
if (!location.hash) cards[0]?.focus({ preventScroll: true });
scopes.forEach(keepDrafts);
scopes.forEach(guideChoices);
if (scopes.length) guardUnseenWords();
// One that stays in view would otherwise scroll the refused words out of it.
refusal?.focus({ preventScroll: Boolean(refusal.closest(".stays")) });
// "/" shows whichever question is first, so a reload there could swap this one for another.
if (form && location.pathname === "/") history.replaceState(null, "", form.getAttribute("action"));
document.querySelectorAll("#new-decision").forEach(keepNewDecision);
for (const button of document.querySelectorAll(".tick-all")) {
  button.hidden = false;
  button.addEventListener("click", () => {
    for (const box of button.closest("fieldset").querySelectorAll("[name=accept]:not([data-own-tick])")) box.checked = true;
  });
}
const current = document.querySelector(".item[aria-current]");
if (current) current.closest("aside").scrollTop = current.offsetTop - innerHeight / 2;
if (address.searchParams.has("change") && !refusal) document.getElementById("change")?.scrollIntoView();
refresh();
guardButtons();
document.addEventListener("keydown", onKey);
document.addEventListener("compositionend", (event) => { composedAt = event.timeStamp; });
document.addEventListener("htmx:afterSettle", refresh);
document.addEventListener("htmx:afterRequest", (event) => { document.getElementById("offline").hidden = event.detail.successful; });
