// Sends what is typed, and shows the page that comes back. Until it is saved, typing is kept in the browser.

const PAUSE = 400; // ms. Keys that come closer together than this are one run of typing.
const NO_ANSWER = "orbitlab mark did not answer. If it has stopped, run it again.";
const RESTARTED = "orbitlab mark has been started afresh. Open the new address that it printed.";
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const store = `orbitlab-marking-${document.body.dataset.folder}`;
const drafts = () => JSON.parse(localStorage.getItem(store) ?? "{}");
const keep = (key, draft) => localStorage.setItem(store, JSON.stringify({ ...drafts(), [key]: draft }));
const lastSave = () => sessionStorage.getItem(store) ?? ""; // this tab's, which is what Undo takes back
const levelsOf = (form) => (form.id === "main" ? all(".rubric input") : []);
const asShown = new WeakMap(); // each form's comment, before any typing
const typedHere = new WeakSet(); // the forms that have been typed in, in this tab
const hasNewComment = (form) => commentOf(form) !== asShown.get(form);
const isChanged = (form) => form.points.value !== form.points.defaultValue || hasNewComment(form);

let shownAt = 0; // when the page was first drawn, or Infinity while one is awaited
let early = { text: "", time: -Infinity }; // keys that were for no answer on show

function say(text, isTrouble) {
  Object.assign(one(".status"), { textContent: text, className: isTrouble ? "status trouble" : "status" });
}

// A comment is the marker's own words, and a line for each tick. Only the words are in the box, so typing spoils no tick.
function showComment(form, comment) {
  const lines = comment.split("\n");
  for (const level of levelsOf(form)) level.checked = lines.includes(level.dataset.comment);
  const ticks = levelsOf(form).map((level) => level.dataset.comment);
  form.comment.value = lines.filter((line) => !ticks.includes(line)).join("\n");
}

function commentOf(form) {
  const words = form.comment.value;
  if (!form.points.value && !words) return ""; // which clears the mark, ticks and all
  const ticks = levelsOf(form).filter((level) => level.checked);
  return [words, ...ticks.map((level) => level.dataset.comment)].filter(Boolean).join("\n");
}

function remind() {
  const elsewhere = Object.values(drafts()).filter((draft) => draft.place !== one("main").dataset.place);
  const link = one(".drafts");
  link.hidden = !elsewhere.length;
  link.textContent = `Typed and not saved: ${elsewhere.length}`;
  link.dataset.place = elsewhere[0]?.place ?? "";
  one(".early").hidden = !early.text;
  one(".early kbd").textContent = early.text;
  for (const form of all("form.boxes")) form.classList.toggle("unsaved", isChanged(form));
}

function noteTyping(form) {
  const draft = { points: form.points.value, comment: commentOf(form), place: one("main").dataset.place };
  keep(form.dataset.key, isChanged(form) ? draft : undefined);
  remind();
}

function focusOn(form) {
  form?.points.focus();
  form?.points.select();
}

function arrive() {
  history.replaceState(null, "", one("main").dataset.address + location.hash);
  one("[data-action=undo]").disabled = !lastSave();
  const kept = drafts();
  for (const form of all("form.boxes")) {
    showComment(form, form.comment.defaultValue);
    asShown.set(form, commentOf(form));
  }
  const wasInComment = sessionStorage.getItem(`${store}-focus`) === "comment";
  for (const form of all("form.boxes").filter((form) => form.dataset.key in kept)) {
    form.points.value = kept[form.dataset.key].points;
    showComment(form, kept[form.dataset.key].comment);
    noteTyping(form);
  }
  for (const [key, draft] of Object.entries(kept)) {
    if (draft.place !== one("main").dataset.asked || one(`[data-key="${key}"]`)) continue;
    say(`${one(".status").textContent} You had typed this for work that has changed: ${draft.points} ${draft.comment}`, true);
    keep(key, undefined);
  }
  focusOn(one("#main"));
  if (!shownAt && wasInComment && one("#main") && isChanged(one("#main"))) one("#main").comment.focus(); // a reload, in mid-sentence
  remind();
}

async function send(action, from) {
  if (shownAt === Infinity) return;
  const isSaving = action === "next" || action === "save";
  const forms = all("form.boxes").filter((form) => isSaving && (form === from || isChanged(form)));
  const typedIn = (form) => ({ points: form.points.value, comment: commentOf(form), words: form.comment.value });
  const boxes = forms.map((form) => ({ ...form.dataset, ...typedIn(form) }));
  if (from?.type === "checkbox") boxes.push({ ...from.dataset, points: from.checked ? "1" : "" });
  [shownAt, early.text] = [Infinity, ""];
  say("Working…");
  let response;
  try {
    const body = JSON.stringify({ action, boxes, lastSave: lastSave() });
    const request = { method: "POST", body, signal: AbortSignal.timeout(30_000) };
    response = await fetch(one("main").dataset.address, request);
    const reply = await response.json();
    if (!reply.refused) for (const box of boxes) keep(box.key, undefined);
    sessionStorage.setItem(store, reply.lastSave);
    const [place, scrolls] = [one("main").dataset.place, all(".pane").map((pane) => pane.scrollTop)];
    const next = all("form.boxes")[all("form.boxes").indexOf(from) + 1];
    document.body.replaceWith(new DOMParser().parseFromString(reply.page, "text/html").body);
    if (one("main").dataset.place !== place) history.pushState(null, "");
    for (const box of reply.unsaved) keep(box.key, drafts()[box.key] ?? { ...box, place: one("main").dataset.place });
    arrive();
    if (one("main").dataset.place === place) all(".pane").forEach((pane, k) => (pane.scrollTop = scrolls[k]));
    const key = reply.key || (action === "save" && forms.includes(from) && next?.dataset.key);
    if (key) focusOn(one(`form[data-key="${key}"]`));
  } catch {
    if (from?.type === "checkbox") from.checked = from.defaultChecked;
    say(`Not saved: ${response?.status === 403 ? RESTARTED : NO_ANSWER} Your typing is kept.`, true);
  }
  const drawn = () => (shownAt = performance.now());
  document.hidden ? drawn() : requestAnimationFrame(drawn);
}

// The first tick also gives the other rows none.
function tick() {
  for (const row of all(".rubric fieldset")) if (!one(":checked", row)) all("input", row).at(-1).checked = true;
  const points = all(".rubric :checked").reduce((sum, level) => sum + Number(level.value), 0);
  one("#main").points.value = Number(points.toFixed(2));
  noteTyping(one("#main"));
}

addEventListener("keydown", (event) => {
  const { key, target, timeStamp } = event;
  if (event.metaKey || (event.ctrlKey && !event.altKey) || event.isComposing) return;
  const isInABox = target.matches("[name=points], textarea");
  const isText = key.length === 1 && (isInABox || key !== " ");
  const isEarly = timeStamp < shownAt || timeStamp - early.time < PAUSE;
  const form = target.closest("form.boxes") ?? one("#main");
  if (isText ? isEarly || !form : isEarly && /^(Enter|Backspace|Delete|Tab)$/.test(key)) {
    event.preventDefault();
    if (isText || early.text) early = { text: early.text + (isText ? key : key === "Enter" ? "⏎" : " "), time: timeStamp };
    remind();
  } else if (key === "Enter" && !event.shiftKey && form && !target.matches("a, button, summary, dialog")) {
    event.preventDefault();
    if (!event.repeat) form.requestSubmit();
  } else if (isText && !isInABox) {
    one("dialog").close();
    focusOn(form);
  } else if (/^Page(Up|Down)$/.test(key)) {
    event.preventDefault();
    one(".work").scrollBy(0, (key === "PageUp" ? -0.8 : 0.8) * one(".work").clientHeight);
  }
});

addEventListener("submit", (event) => {
  event.preventDefault();
  send(event.target.id === "main" ? "next" : "save", event.target);
});

addEventListener("input", ({ target }) => {
  if (target.matches(".rubric input")) tick();
  else if (target.type === "checkbox") send("save", target);
  else noteTyping(target.form);
  if (target.matches("[name=points], textarea")) typedHere.add(target.form);
});

addEventListener("focusin", ({ target }) => sessionStorage.setItem(`${store}-focus`, target.name ?? ""));

// Another tab may have replaced or saved the draft of the same answer.
addEventListener("pagehide", () => all("form.boxes").filter((form) => typedHere.has(form)).forEach(noteTyping));

addEventListener("click", (event) => {
  const { target, detail } = event;
  const isTooSoon = event.timeStamp < shownAt || detail > 1; // a double click is for one answer
  if (isTooSoon && target.closest("button, label")) return event.preventDefault();
  if (target.closest("dialog")) one("dialog").close();
  else if (target.matches("img")) {
    one("dialog").replaceChildren(target.cloneNode());
    one("dialog").showModal();
  } else if (target.matches(".drafts")) {
    const [pile, item, student] = JSON.parse(target.dataset.place);
    location.search = new URLSearchParams({ ...Object.fromEntries(new URLSearchParams(location.search)), pile, item, student });
  } else if (target.matches(".reuse")) {
    const box = one("#main").comment;
    if (!box.value.split("\n").includes(target.textContent)) box.value = `${box.value.trim()}\n${target.textContent}`.trim();
    noteTyping(one("#main"));
    focusOn(one("#main"));
  } else if (target.dataset.action) send(target.dataset.action);
});

addEventListener("popstate", () => location.hash || location.reload());

arrive();
one(".roll [aria-current]")?.scrollIntoView({ block: "center" });
