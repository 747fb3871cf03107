
// Hides the rest of a page until its prediction has been made. A link or a search that leads past one opens it.

const gates = [...document.querySelectorAll(".gate")];
const picks = [...document.querySelectorAll(".gate input")];
const memory = `orbitlab ${location.pathname}`;
const asked = gates.map((gate) => gate.textContent).join(); // picks are kept by position, so they lapse if this changes

function open(chosen) {
  for (const gate of chosen) gate.classList.remove("closed");
  for (const link of document.querySelectorAll(".toc-tree a")) {
    link.parentElement.hidden = document.getElementById(link.hash.slice(1))?.offsetParent === null;
  }
}

function remember() {
  const closed = gates.map((gate) => gate.matches(".closed"));
  localStorage.setItem(memory, JSON.stringify({ asked, closed, picked: picks.map((pick) => pick.checked) }));
}

// From another page, such as the reference, a reader has come for what a section says, so its own predictions open too.
function followLink(opensItsOwn) {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (!target) return;
  const isBefore = (gate) => gate.compareDocumentPosition(target) === Node.DOCUMENT_POSITION_FOLLOWING;
  const isItsOwn = (gate) => opensItsOwn && gate.closest("section") === target;
  const inTheWay = gates.filter((gate) => gate.matches(".closed") && (isBefore(gate) || isItsOwn(gate)));
  open(inTheWay);
  if (inTheWay.length) target.scrollIntoView();
}

for (const gate of gates) {
  gate.addEventListener("click", ({ target }) => {
    if (!target.matches("input, button") || target.closest(".orbitlab-player, .enlarge")) return;
    open(target.value === "all" ? gates : [gate]);
    remember();
  });
}

const stored = JSON.parse(localStorage.getItem(memory));
const { closed = [], picked = [] } = stored?.asked === asked ? stored : {};
picks.forEach((pick, k) => (pick.checked = Boolean(picked[k])));
open(gates.filter((_, k) => closed[k] === false));
followLink(performance.getEntriesByType("navigation")[0]?.type !== "reload");
addEventListener("hashchange", () => followLink(false));

// On a phone the contents are a drawer, which would go on covering the section that was chosen.
document.querySelector(".toc-tree")?.addEventListener("click", () => (document.getElementById("__toc").checked = false));
