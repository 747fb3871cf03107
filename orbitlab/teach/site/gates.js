
// Hides the rest of a page until its prediction has been made. A link or a search that leads past one opens it.

const gates = [...document.querySelectorAll(".gate")];
const picks = [...document.querySelectorAll(".gate input")];
const memory = `orbitlab ${location.pathname}`;

function open(chosen) {
  for (const gate of chosen) gate.classList.remove("closed");
  for (const link of document.querySelectorAll(".toc-tree a")) {
    link.parentElement.hidden = document.getElementById(link.hash.slice(1))?.offsetParent === null;
  }
}

function remember() {
  const closed = gates.map((gate) => gate.matches(".closed"));
  sessionStorage.setItem(memory, JSON.stringify({ closed, picked: picks.map((pick) => pick.checked) }));
}

function openUpTo(target, block) {
  open(gates.filter((gate) => gate.compareDocumentPosition(target) === Node.DOCUMENT_POSITION_FOLLOWING));
  target.scrollIntoView({ block });
}

function followLink() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (target?.offsetParent === null) openUpTo(target, "start");
}

// Sphinx marks the words that were searched for, a moment after the page has loaded.
function followSearch(_, watcher) {
  const found = document.querySelector("article .highlighted");
  if (!found) return;
  watcher.disconnect();
  openUpTo(found, "center");
}

for (const gate of gates) {
  gate.addEventListener("click", ({ target }) => {
    if (!target.matches("input, button")) return;
    open(target.value === "all" ? gates : [gate]);
    remember();
  });
}

const { closed = [], picked = [] } = JSON.parse(sessionStorage.getItem(memory)) ?? {};
picks.forEach((pick, k) => (pick.checked = Boolean(picked[k])));
open(gates.filter((_, k) => closed[k] === false));
if (localStorage.getItem("sphinx_highlight_terms") && !location.hash) {
  new MutationObserver(followSearch).observe(document.querySelector("article"), { childList: true, subtree: true });
}
followLink();
addEventListener("hashchange", followLink);
